//! File texts and positions in them.

pub mod git;
mod snapshot;
mod transaction;
mod watch;

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use git::Revision;
pub use snapshot::{Disk, Memory, Overlay, Snapshot};

pub use transaction::{Rewrite, write_all};
pub use watch::Watched;

const BOM: char = '\u{feff}';

/// One text file. Offsets count bytes of [`File::text`], which leaves out a byte order mark.
#[derive(PartialEq, Eq)]
pub struct File {
    path: PathBuf,
    content: String,
}

impl File {
    pub fn new(path: impl Into<PathBuf>, content: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), content: content.into() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        self.content.strip_prefix(BOM).unwrap_or(&self.content)
    }

    /// The file as saved, byte order mark included.
    pub fn content(&self) -> &str {
        &self.content
    }

    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        Span { file: self.clone(), range }
    }

    /// The line around `offset`, without its line end.
    pub fn line_at(&self, offset: usize) -> Range<usize> {
        let text = self.text();
        let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
        start..text[offset..].find(['\r', '\n']).map_or(text.len(), |at| offset + at)
    }
}

impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.path.fmt(f)
    }
}

/// A byte range of a file. It becomes lines and columns only in a report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub file: Arc<File>,
    pub range: Range<usize>,
}

impl Span {
    /// Where it starts. Unlike the span itself, this is the same for two readings of a file, and can be sorted.
    pub fn position(&self) -> (&Path, usize) {
        (self.file.path(), self.range.start)
    }

    pub fn text(&self) -> &str {
        &self.file.text()[self.range.clone()]
    }
}

/// Replaces a range of a file's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

/// The file as it would be saved after `edits`, which must belong to one file, be in order and not overlap.
/// It keeps its byte order mark and its line ends.
pub fn applied(edits: &[Edit]) -> String {
    let Some(file) = edits.first().map(|edit| &edit.span.file) else { return String::new() };
    let text = file.text();
    let (mut result, mut copied) = (file.content[..file.content.len() - text.len()].to_owned(), 0);
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    for edit in edits {
        result.extend([&text[copied..edit.span.range.start], &edit.text.replace("\r\n", "\n").replace('\n', line_end)]);
        copied = edit.span.range.end;
    }
    result + &text[copied..]
}
