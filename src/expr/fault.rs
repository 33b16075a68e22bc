//! Why an expression does not compile.

use std::fmt;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
    /// The bytes of the expression's text that are at fault.
    pub range: Range<usize>,
    pub hint: Option<String>,
    pub fix: Option<Box<Fix>>,
    pub unknown_field: Option<Box<UnknownField>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    Syntax,
    Type,
    TooComplex,
}

impl FaultKind {
    /// The platform's code for the finding.
    pub fn code(self) -> &'static str {
        match self {
            Self::Syntax => "expression_syntax_error",
            Self::Type => "expression_type_error",
            Self::TooComplex => "expression_too_complex",
        }
    }
}

/// An edit of the expression's text. The replacement is CEL: quoting it for YAML is up to the caller.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub range: Range<usize>,
    pub replacement: String,
    /// Whether the author can have meant nothing else.
    pub safe: bool,
}

/// A field that a record lacks.
#[derive(Clone, Debug, PartialEq)]
pub struct UnknownField {
    pub name: String,
    /// The variable that the path starts at, if it does.
    pub slot: Option<usize>,
    /// See [`Record::pointer`](super::Record::pointer).
    pub record_pointer: Option<String>,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Fault {}

impl Fault {
    fn new(kind: FaultKind, range: Range<usize>, message: String) -> Self {
        Self { kind, message, range, hint: None, fix: None, unknown_field: None }
    }

    pub(super) fn syntax(range: Range<usize>, message: impl Into<String>) -> Self {
        Self::new(FaultKind::Syntax, range, message.into())
    }

    pub(super) fn typing(range: Range<usize>, message: impl Into<String>) -> Self {
        Self::new(FaultKind::Type, range, message.into())
    }

    pub(super) fn too_complex(range: Range<usize>, message: impl Into<String>) -> Self {
        Self::new(FaultKind::TooComplex, range, message.into())
    }

    pub(super) fn not_a_selection(range: Range<usize>) -> Self {
        Self::typing(range, "`has` takes a field selection, such as `has(data.amount)`")
            .hint("test a key with `'key' in m`, and an optional with `.hasValue()`")
    }

    pub(super) fn not_a_name(range: Range<usize>) -> Self {
        Self::typing(range, "the first argument of a macro is a plain name for its variable")
            .hint("as in `data.items.all(item, item.ready)`")
    }

    pub(super) fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Adds a fix that guesses at what the author meant.
    pub(super) fn fix(self, range: Range<usize>, replacement: impl Into<String>) -> Self {
        Self { fix: Some(Box::new(Fix { range, replacement: replacement.into(), safe: false })), ..self }
    }

    pub(super) fn safe_fix(self, range: Range<usize>, replacement: impl Into<String>) -> Self {
        Self { fix: Some(Box::new(Fix { range, replacement: replacement.into(), safe: true })), ..self }
    }

    /// Proposes `name` in place of the text at fault.
    pub(super) fn did_you_mean(self, name: &str) -> Self {
        let range = self.range.clone();
        self.hint(format!("did you mean `{name}`?")).fix(range, name)
    }
}

impl Fix {
    /// The expression's text after this edit.
    pub fn apply(&self, text: &str) -> String {
        [&text[..self.range.start], &self.replacement, &text[self.range.end..]].concat()
    }
}
