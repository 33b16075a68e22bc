//! Why a change was not made.

use std::path::PathBuf;

use crate::finding::Finding;
use crate::suggest::{closest, listing};

/// Up to `SchemaViolation`, these are the codes of the Python SDK.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    FileNotFound,
    YamlInvalid,
    FragmentInvalid,
    NotAProcess,
    ElementNotFound,
    ElementIdInvalid,
    ElementIdTaken,
    ArgumentsConflict,
    BlockInvalid,
    BlockNotFound,
    DecisionNotFound,
    DecisionColumnUnknown,
    IndexOutOfRange,
    NotAHumanStep,
    FieldNameInvalid,
    FieldTaken,
    PathInvalid,
    KindUnknown,
    ObjectNotFound,
    SchemaViolation,
    ObjectExists,
    FileExists,
    /// The change would miss a place, or reach one that was not meant.
    EditUnsafe,
    WriteFailed,
}

#[derive(Debug)]
pub struct Refusal {
    pub reason: Reason,
    pub message: String,
    pub file: Option<PathBuf>,
    /// A JSON pointer into the file.
    pub path: Option<String>,
    pub hint: Option<String>,
}

impl Reason {
    pub fn because(self, message: impl Into<String>) -> Refusal {
        Refusal { reason: self, message: message.into(), file: None, path: None, hint: None }
    }

    pub fn found(self, Finding { message, span, path, hint, .. }: Finding) -> Refusal {
        let file = span.map(|span| span.file.path().to_owned()).filter(|file| !file.as_os_str().is_empty());
        Refusal { reason: self, message, file, path: Some(path).filter(|path| !path.is_empty()), hint }
    }
}

impl Refusal {
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Unless it names a file already.
    pub fn in_file(self, file: impl Into<PathBuf>) -> Self {
        Self { file: self.file.or_else(|| Some(file.into())), ..self }
    }

    /// Proposes one of the `known` names in place of `name`, or else lists them.
    pub fn among<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        match closest(name, known.iter().copied()) {
            Some(meant) => self.hint(format!("did you mean `{meant}`?")),
            None if known.is_empty() => self,
            None => self.hint(format!("there are: {}", listing(known))),
        }
    }
}

/// A rename or a splice gives a bare sentence.
impl From<String> for Refusal {
    fn from(why: String) -> Self {
        Reason::EditUnsafe.because(why)
    }
}
