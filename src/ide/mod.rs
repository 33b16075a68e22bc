//! What an editor asks about a file: plain functions from a [`Buffer`] and a byte offset to spans and plain data.
//!
//! An offset past the end, or inside a character, is moved back to the nearest boundary. A file outside every package
//! gets empty answers.

use std::sync::Arc;

use crate::check::Analysis;
pub use crate::shape::Sort;
use crate::source::{File, Snapshot, Span};

/// One file as the editor has it. Its text may be newer than the analysis, and need not parse.
#[derive(Clone, Copy)]
pub struct Buffer<'a> {
    pub analysis: &'a Analysis,
    /// Where the files that a `$ref` names are read.
    pub snapshot: &'a dyn Snapshot,
    pub file: &'a Arc<File>,
}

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
    pub edits: Vec<crate::source::Edit>,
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
    pub parameters: Vec<std::ops::Range<usize>>,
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

pub fn complete(_buffer: Buffer, _offset: usize) -> Option<Completions> {
    None
}

pub fn signature_help(_buffer: Buffer, _offset: usize) -> Option<SignatureHelp> {
    None
}

pub fn hover(_buffer: Buffer, _offset: usize) -> Option<Hover> {
    None
}

pub fn definition(_buffer: Buffer, _offset: usize) -> Option<Link> {
    None
}

/// The definition and every use in the analysis, by file and position.
pub fn references(_buffer: Buffer, _offset: usize) -> Vec<Reference> {
    Vec::new()
}

pub fn document_symbols(_buffer: Buffer) -> Vec<Symbol> {
    Vec::new()
}

/// The symbols whose names hold the letters of `query` in order, each with the key of its object. None has children.
pub fn workspace_symbols(_analysis: &Analysis, _query: &str) -> Vec<(Symbol, String)> {
    Vec::new()
}

/// In the order of the file, without overlaps.
pub fn semantic_tokens(_buffer: Buffer) -> Vec<Token> {
    Vec::new()
}

/// The name at the cursor if it can be renamed, or a sentence that says why not.
pub fn prepare_rename(_buffer: Buffer, _offset: usize) -> Result<Span, String> {
    Err("only the id of an element or a field of the data can be renamed".to_owned())
}

/// The edits, by file and position, or a sentence that says why not. The analysis must have the buffer's text.
pub fn rename(_buffer: Buffer, _offset: usize, _name: &str) -> Result<Vec<crate::source::Edit>, String> {
    Err("only the id of an element or a field of the data can be renamed".to_owned())
}
