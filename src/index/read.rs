//! From a file as an editor has it to its index.

use std::sync::Arc;

use super::{Index, package_of};
use crate::check::{Analysis, Checked};
use crate::finding::Finding;
use crate::model::Kind;
use crate::package::Source;
use crate::source::{File, Snapshot};
use crate::yaml::{self, Document};

/// One file as the editor has it. Its text may be newer than the analysis, and need not parse.
#[derive(Clone, Copy)]
pub struct Buffer<'a> {
    pub analysis: &'a Analysis,
    /// Where the files that a `$ref` names are read.
    pub snapshot: &'a dyn Snapshot,
    pub file: &'a Arc<File>,
}

impl<'a> Buffer<'a> {
    /// Runs `ask` on the file's index. `None` outside every package.
    pub fn ask<R>(self, ask: impl FnOnce(&Index) -> Option<R>) -> Option<R> {
        let checked = self.checked()?;
        match self.analysed() {
            Some(source) => Index::with(self, checked, source, ask),
            None => self.ask_of(Self::mended(yaml::parse_by_name(self.file)), ask),
        }
    }

    /// The same for another reading of the file.
    pub fn ask_of<R>(self, mut document: Document, ask: impl FnOnce(&Index) -> Option<R>) -> Option<R> {
        let checked = self.checked()?;
        let inner = self.file.path().strip_prefix(&checked.package.folder).ok()?;
        let path = inner.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
        let data = document.root().at("/spec/data");
        let (data, reference) = (data.id, data.get("$ref"));
        if document.root().get("kind").text() == Kind::Process.name()
            && let Some(schema) = reference.as_str().and_then(|target| self.beside(target))
        {
            document.inline(data, reference.id, &schema);
        }
        Index::with(self, checked, &Source::unchecked(&path, document), ask)
    }

    /// The file as the analysis has it, if that is all of this text. Scenarios may have been merged with others there.
    pub fn analysed(self) -> Option<&'a Source> {
        let mut sources = self.checked()?.package.sources().filter(|source| !source.path.starts_with("tests/"));
        let source = sources.find(|source| source.document.file().path() == self.file.path())?;
        (source.document.is_complete() && source.document.file() == self.file).then_some(source)
    }

    /// A document that does not parse, read again without the line at fault if that is enough. Offsets stay.
    pub fn mended((document, findings): (Document, Vec<Finding>)) -> Document {
        let fault = findings.iter().rev().find_map(|finding| finding.span.as_ref());
        let Some(fault) = fault.filter(|_| !document.is_complete()) else { return document };
        let (file, text) = (document.file(), document.file().text());
        let line = file.line_at(text.floor_char_boundary(fault.range.start));
        // The parser often notices a slip only on the next line.
        let previous = file.line_at(text[..line.start].trim_end().len());
        let whole = [previous, line].into_iter().rev().find_map(|line| {
            let blanked = [&text[..line.start], &" ".repeat(line.len()), &text[line.end..]].concat();
            Some(yaml::parse_by_name(&File::new(file.path(), blanked)).0).filter(Document::is_complete)
        });
        whole.unwrap_or(document)
    }

    fn checked(self) -> Option<&'a Checked> {
        Some(&self.analysis.packages[package_of(self.analysis, self.file.path())?])
    }

    fn beside(self, target: &str) -> Option<Document> {
        let path = self.snapshot.resolve(&self.file.path().parent()?.join(target))?;
        let inside = path.starts_with(&self.checked()?.package.folder);
        let file = inside.then(|| self.snapshot.read(&path).ok()).flatten()?;
        Some(yaml::parse_by_name(&file).0).filter(|schema| schema.root().is_map())
    }
}
