//! Between our spans and kinds and the protocol's.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use line_index::{LineCol, LineIndex, TextSize, WideEncoding, WideLineCol};
use tower_lsp_server::ls_types::*;

use super::documents::Documents;
use crate::ide::{CompletionKind, Sort, TokenKind};
use crate::source::{Edit, File, Span};

/// The unit of a position's `character`.
#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Utf8,
    Utf16,
}

impl Encoding {
    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(self, text: &str, index: &LineIndex, position: Position) -> usize {
        let Some(line) = index.line(position.line) else { return text.len() };
        let (start, length) = (usize::from(line.start()), text[line].trim_end_matches(['\r', '\n']).len());
        let col = position.character.min(length as u32);
        let narrow = match self {
            Self::Utf8 => None,
            Self::Utf16 => index.to_utf8(WideEncoding::Utf16, WideLineCol { line: position.line, col }),
        };
        text.floor_char_boundary(start + length.min(narrow.map_or(col, |narrow| narrow.col) as usize))
    }

    fn position(self, index: &LineIndex, offset: usize) -> Position {
        let at = index.try_line_col(TextSize::new(offset as u32)).unwrap_or(LineCol { line: 0, col: 0 });
        let wide = (self == Self::Utf16).then(|| index.to_wide(WideEncoding::Utf16, at)).flatten();
        Position::new(at.line, wide.map_or(at.col, |wide| wide.col))
    }
}

/// Converts the spans of one answer, indexing each file once.
pub struct Converter<'a> {
    documents: &'a Documents,
    indexes: RefCell<HashMap<*const File, (Arc<File>, LineIndex)>>,
}

impl<'a> Converter<'a> {
    pub fn new(documents: &'a Documents) -> Self {
        Self { documents, indexes: RefCell::default() }
    }

    /// Calls `convert` with the text as the editor counts it, its index, and where our offsets begin in it.
    /// An editor hides the byte order mark of a file on disk, but counts one that it has sent.
    fn with<T>(&self, file: &Arc<File>, convert: impl FnOnce(&str, &LineIndex, usize) -> T) -> T {
        let text = if self.documents.version(file.path()).is_some() { file.content() } else { file.text() };
        let mut indexes = self.indexes.borrow_mut();
        let (_, index) = indexes.entry(Arc::as_ptr(file)).or_insert_with(|| (file.clone(), LineIndex::new(text)));
        convert(text, index, text.len() - file.text().len())
    }

    pub fn offset(&self, file: &Arc<File>, position: Position) -> usize {
        self.with(file, |text, index, mark| self.documents.encoding.offset(text, index, position).saturating_sub(mark))
    }

    pub fn range(&self, span: &Span) -> Range {
        self.with(&span.file, |_, index, mark| {
            let position = |offset| self.documents.encoding.position(index, offset + mark);
            Range::new(position(span.range.start), position(span.range.end))
        })
    }

    pub fn location(&self, span: &Span) -> Option<Location> {
        Some(Location::new(self.documents.uri(span.file.path())?, self.range(span)))
    }

    pub fn text_edit(&self, edit: &Edit) -> TextEdit {
        TextEdit::new(self.range(&edit.span), edit.text.clone())
    }

    pub fn workspace_edit(&self, edits: &[Edit]) -> WorkspaceEdit {
        let files = edits.chunk_by(|a, b| a.span.file.path() == b.span.file.path());
        let changes = files.filter_map(|edits| {
            Some((
                self.documents.uri(edits[0].span.file.path())?,
                edits.iter().map(|edit| self.text_edit(edit)).collect(),
            ))
        });
        WorkspaceEdit::new(changes.collect())
    }
}

/// The legend of semantic tokens.
pub const TOKEN_TYPES: [(TokenKind, SemanticTokenType); 10] = [
    (TokenKind::Variable, SemanticTokenType::VARIABLE),
    (TokenKind::Parameter, SemanticTokenType::PARAMETER),
    (TokenKind::Property, SemanticTokenType::PROPERTY),
    (TokenKind::Function, SemanticTokenType::FUNCTION),
    (TokenKind::Macro, SemanticTokenType::MACRO),
    (TokenKind::Namespace, SemanticTokenType::NAMESPACE),
    (TokenKind::Keyword, SemanticTokenType::KEYWORD),
    (TokenKind::String, SemanticTokenType::STRING),
    (TokenKind::Number, SemanticTokenType::NUMBER),
    (TokenKind::Operator, SemanticTokenType::OPERATOR),
];

pub fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

pub fn documentation(text: String) -> Option<Documentation> {
    (!text.is_empty()).then(|| Documentation::MarkupContent(markdown(text)))
}

pub fn completion_kind(kind: CompletionKind) -> CompletionItemKind {
    match kind {
        CompletionKind::Key => CompletionItemKind::PROPERTY,
        CompletionKind::Value | CompletionKind::Name(Sort::Status) => CompletionItemKind::ENUM_MEMBER,
        CompletionKind::Snippet => CompletionItemKind::SNIPPET,
        CompletionKind::Variable | CompletionKind::Name(Sort::Variable) => CompletionItemKind::VARIABLE,
        CompletionKind::Function => CompletionItemKind::FUNCTION,
        CompletionKind::Name(Sort::Field | Sort::Input | Sort::Output) => CompletionItemKind::FIELD,
        CompletionKind::Name(Sort::Event) => CompletionItemKind::EVENT,
        CompletionKind::Name(Sort::File) => CompletionItemKind::FILE,
        CompletionKind::Name(_) => CompletionItemKind::REFERENCE,
    }
}

pub fn symbol_kind(sort: Sort) -> SymbolKind {
    match sort {
        Sort::Object => SymbolKind::CLASS,
        Sort::Stage | Sort::Branch => SymbolKind::NAMESPACE,
        Sort::Step => SymbolKind::FUNCTION,
        Sort::Milestone => SymbolKind::BOOLEAN,
        Sort::Timer | Sort::Event => SymbolKind::EVENT,
        Sort::Table => SymbolKind::STRUCT,
        Sort::Input | Sort::Output | Sort::Field => SymbolKind::FIELD,
        Sort::Status => SymbolKind::ENUM_MEMBER,
        Sort::Variable => SymbolKind::VARIABLE,
        Sort::File => SymbolKind::FILE,
    }
}
