//! The requests that `ide` answers.

use std::sync::Arc;

use rayon::prelude::*;
use tower_lsp_server::ls_types::*;

use super::convert::{Converter, TOKEN_TYPES, completion_kind, documentation, markdown, symbol_kind};
use super::session::Session;
use crate::check::Analysis;
use crate::ide::{self, Buffer};
use crate::source::Span;

type At = TextDocumentPositionParams;

impl Session {
    pub fn completion(&mut self, at: &At) -> Option<CompletionResponse> {
        let takes_snippets = self.takes_snippets;
        let subject = self.subject_as_typed(&at.text_document.uri)?;
        let found = ide::complete(subject.buffer(), subject.offset(at.position))?;
        let range = subject.convert.range(&found.span);
        let items = found.items.into_iter().enumerate().map(|(rank, item)| {
            let snippet = item.snippet.filter(|_| takes_snippets);
            let edits: Vec<_> = item.edits.iter().map(|edit| subject.convert.text_edit(edit)).collect();
            CompletionItem {
                label: item.label,
                kind: Some(completion_kind(item.kind)),
                detail: Some(item.detail).filter(|detail| !detail.is_empty()),
                documentation: documentation(item.documentation),
                sort_text: Some(format!("{rank:05}")),
                insert_text_format: snippet.as_ref().map(|_| InsertTextFormat::SNIPPET),
                text_edit: Some(TextEdit::new(range, snippet.unwrap_or(item.text)).into()),
                additional_text_edits: Some(edits).filter(|edits| !edits.is_empty()),
                ..Default::default()
            }
        });
        Some(CompletionResponse::Array(items.collect()))
    }

    pub fn signature_help(&mut self, at: &At) -> Option<SignatureHelp> {
        let subject = self.subject_as_typed(&at.text_document.uri)?;
        let help = ide::signature_help(subject.buffer(), subject.offset(at.position))?;
        let signatures = help.signatures.into_iter().map(|signature| {
            let parameters = signature.parameters.iter().map(|range| ParameterInformation {
                label: ParameterLabel::LabelOffsets([range.start as u32, range.end as u32]),
                documentation: None,
            });
            SignatureInformation {
                parameters: Some(parameters.collect()),
                label: signature.label,
                documentation: documentation(signature.documentation),
                active_parameter: None,
            }
        });
        Some(SignatureHelp {
            signatures: signatures.collect(),
            active_signature: Some(help.active as u32),
            active_parameter: Some(help.argument as u32),
        })
    }

    pub fn hover(&mut self, at: &At) -> Option<Hover> {
        let subject = self.subject(&at.text_document.uri)?;
        let hover = ide::hover(subject.buffer(), subject.offset(at.position))?;
        Some(Hover {
            range: Some(subject.convert.range(&hover.span)),
            contents: HoverContents::Markup(markdown(hover.markdown)),
        })
    }

    pub fn definition(&mut self, at: &At) -> Option<GotoDefinitionResponse> {
        let subject = self.subject(&at.text_document.uri)?;
        let link = ide::definition(subject.buffer(), subject.offset(at.position))?;
        subject.convert.location(&link.target).map(GotoDefinitionResponse::Scalar)
    }

    /// Asks each analysis that can see the file, since the packages that require one may use what it defines.
    fn ask_all<T>(&mut self, at: &At, ask: impl Fn(Buffer, usize) -> T) -> Option<Vec<T>> {
        let analyses = self.analyses();
        let subject = self.subject(&at.text_document.uri)?;
        let cursor = subject.offset(at.position);
        // What the cursor names may be defined in a required package, whose other users count too.
        let definition = ide::definition(subject.buffer(), cursor).map(|link| link.target);
        let (file, offset) = definition.map_or((subject.file.clone(), cursor), |span| (span.file, span.range.start));
        let sees = |analysis: &&Arc<Analysis>| {
            !Arc::ptr_eq(analysis, &subject.analysis)
                && analysis.workspace.packages.iter().any(|package| file.path().starts_with(&package.folder))
        };
        let others = analyses
            .iter()
            .filter(sees)
            .map(|analysis| ask(Buffer { analysis, file: &file, ..subject.buffer() }, offset));
        Some(std::iter::once(ask(subject.buffer(), cursor)).chain(others).collect())
    }

    pub fn references(&mut self, at: &At, with_definition: bool) -> Option<Vec<Location>> {
        let found = self
            .ask_all(at, ide::references)?
            .into_iter()
            .flatten()
            .filter(|found| with_definition || !found.is_definition);
        let convert = Converter::new(&self.documents);
        Some(
            distinct(found.collect(), |found| &found.span)
                .iter()
                .filter_map(|found| convert.location(&found.span))
                .collect(),
        )
    }

    pub fn prepare_rename(&mut self, at: &At) -> Option<Result<PrepareRenameResponse, String>> {
        let subject = self.subject(&at.text_document.uri)?;
        Some(
            ide::prepare_rename(subject.buffer(), subject.offset(at.position))
                .map(|span| PrepareRenameResponse::Range(subject.convert.range(&span))),
        )
    }

    pub fn rename(&mut self, at: &At, name: &str) -> Option<Result<WorkspaceEdit, String>> {
        let edits: Result<Vec<_>, _> =
            self.ask_all(at, |buffer, offset| ide::rename(buffer, offset, name))?.into_iter().collect();
        Some(
            edits.map(|edits| {
                Converter::new(&self.documents).workspace_edit(&distinct(edits.concat(), |edit| &edit.span))
            }),
        )
    }

    pub fn document_symbols(&mut self, uri: &Uri) -> Option<DocumentSymbolResponse> {
        let subject = self.subject(uri)?;
        Some(DocumentSymbolResponse::Nested(outline(ide::document_symbols(subject.buffer()), &subject.convert)))
    }

    pub fn workspace_symbols(&mut self, query: &str) -> WorkspaceSymbolResponse {
        let found = self.analyses().into_par_iter().flat_map_iter(|analysis| ide::workspace_symbols(&analysis, query));
        let found = distinct(found.collect(), |(symbol, _)| &symbol.span);
        let convert = Converter::new(&self.documents);
        let symbols = found.into_iter().filter_map(|(symbol, container)| {
            let location = OneOf::Left(convert.location(&symbol.span)?);
            Some(WorkspaceSymbol {
                name: symbol.name,
                kind: symbol_kind(symbol.sort),
                tags: None,
                container_name: Some(container),
                location,
                data: None,
            })
        });
        WorkspaceSymbolResponse::Nested(symbols.collect())
    }

    pub fn semantic_tokens(&mut self, uri: &Uri) -> Option<SemanticTokensResult> {
        let subject = self.subject(uri)?;
        let mut previous = Position::default();
        let data = ide::semantic_tokens(subject.buffer()).into_iter().filter_map(|token| {
            let Range { start, end } = subject.convert.range(&token.span);
            let before = std::mem::replace(&mut previous, start);
            Some(SemanticToken {
                delta_line: start.line.checked_sub(before.line)?,
                delta_start: start.character.checked_sub(if start.line == before.line {
                    before.character
                } else {
                    0
                })?,
                length: end.character.saturating_sub(start.character),
                token_type: TOKEN_TYPES.iter().position(|(kind, _)| *kind == token.kind)? as u32,
                token_modifiers_bitset: 0,
            })
        });
        Some(SemanticTokens { result_id: None, data: data.collect() }.into())
    }
}

/// By file and position, each place once.
fn distinct<T>(mut items: Vec<T>, span: impl Fn(&T) -> &Span) -> Vec<T> {
    let order = |a: &T, b: &T| (span(a).position(), span(a).range.end).cmp(&(span(b).position(), span(b).range.end));
    items.sort_by(order);
    items.dedup_by(|a, b| order(a, b).is_eq());
    items
}

#[expect(deprecated, reason = "the protocol's type still has the field")]
fn outline(symbols: Vec<ide::Symbol>, convert: &Converter) -> Vec<DocumentSymbol> {
    let symbol = |symbol: ide::Symbol| DocumentSymbol {
        name: symbol.name,
        detail: Some(symbol.detail),
        kind: symbol_kind(symbol.sort),
        tags: None,
        deprecated: None,
        range: convert.range(&symbol.whole),
        selection_range: convert.range(&symbol.span),
        children: Some(outline(symbol.children, convert)),
    };
    symbols.into_iter().map(symbol).collect()
}
