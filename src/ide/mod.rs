//! What an editor asks about a file: plain functions from a [`Buffer`] and a byte offset to spans and plain data.
//!
//! Any offset is safe. A file outside every package gets empty answers.

mod complete;
mod describe;
mod functions;
mod hover;
mod navigate;
mod symbols;
mod tokens;

use std::ops::Range;

pub use complete::{complete, signature_help};
pub use hover::hover;
pub use navigate::{definition, references};
pub use symbols::{document_symbols, workspace_symbols};
pub use tokens::semantic_tokens;

pub use crate::edit::{prepare_rename, rename};
pub use crate::index::Buffer;
pub use crate::shape::Sort;
use crate::source::{Edit, Span};

#[derive(Debug)]
pub struct Completions {
    /// What each item replaces: the word that has been typed, on one line, up to the cursor. The editor filters by it.
    pub span: Span,
    /// The likeliest first.
    pub items: Vec<Completion>,
}

#[derive(Debug)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// A type or a few words, as plain text.
    pub detail: String,
    /// Markdown; may be empty.
    pub documentation: String,
    /// What to insert, as plain text.
    pub text: String,
    /// The same with tab stops, in TextMate's syntax. Its later lines are indented relative to the cursor's line.
    pub snippet: Option<String>,
    /// Further changes, before `span`, such as the dot that `stage['a-b']` does not have.
    pub edits: Vec<Edit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Key,
    Value,
    Snippet,
    /// A variable of an expression.
    Variable,
    Function,
    Name(Sort),
}

#[derive(Debug)]
pub struct SignatureHelp {
    pub signatures: Vec<Signature>,
    /// An index into `signatures`.
    pub active: usize,
    /// The argument that the cursor is in.
    pub argument: usize,
}

#[derive(Debug)]
pub struct Signature {
    pub label: String,
    /// Byte ranges of `label`, which is ASCII.
    pub parameters: Vec<Range<usize>>,
    /// Markdown.
    pub documentation: String,
}

#[derive(Debug)]
pub struct Hover {
    pub span: Span,
    pub markdown: String,
}

/// From a name to its definition.
#[derive(Debug)]
pub struct Link {
    pub origin: Span,
    pub target: Span,
}

#[derive(Debug)]
pub struct Reference {
    pub span: Span,
    pub is_definition: bool,
}

#[derive(Debug)]
pub struct Symbol {
    /// Never empty.
    pub name: String,
    pub sort: Sort,
    /// Such as the kind of an object or of a step.
    pub detail: String,
    /// The name itself, which lies within `whole`.
    pub span: Span,
    pub whole: Span,
    pub children: Vec<Symbol>,
}

/// A piece of an expression, on one line.
#[derive(Debug)]
pub struct Token {
    pub span: Span,
    pub kind: TokenKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Variable,
    /// The variable of a macro.
    Parameter,
    Property,
    Function,
    Macro,
    /// Such as `cal`.
    Namespace,
    Keyword,
    String,
    Number,
    Operator,
}
