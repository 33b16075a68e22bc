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
