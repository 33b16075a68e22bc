//! The editor's open buffers, and its names for files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use line_index::LineIndex;
use tower_lsp_server::ls_types::{TextDocumentContentChangeEvent, Uri};

use super::convert::Encoding;
use crate::source::{Disk, File, Memory, Overlay, Snapshot};

pub struct Documents {
    pub encoding: Encoding,
    /// The buffers over the disk.
    pub snapshot: Overlay<'static>,
    open: HashMap<PathBuf, (Uri, i32)>,
    /// Each workspace folder as we name it, with links resolved, and as the editor does.
    pub roots: Vec<(PathBuf, PathBuf)>,
}

impl Default for Documents {
    fn default() -> Self {
        Self {
            encoding: Encoding::Utf16,
            snapshot: Overlay { files: Memory::default(), below: &Disk },
            open: HashMap::new(),
            roots: Vec::new(),
        }
    }
}

/// `None` for what is not a file, such as a revision that a diff shows.
pub fn given_path(uri: &Uri) -> Option<PathBuf> {
    uri.to_file_path()
        .filter(|path| uri.scheme().as_str() == "file" && path.is_absolute())
        .map(|path| path.into_owned())
}

pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    given_path(uri).map(|path| Disk::locate(&path))
}

impl Documents {
    pub fn set(&mut self, path: &Path, uri: Uri, version: i32, text: String) {
        self.snapshot.files.insert(path, text);
        self.open.insert(path.to_owned(), (uri, version));
    }

    /// The text of an open buffer after these changes.
    pub fn edited(&self, path: &Path, changes: Vec<TextDocumentContentChangeEvent>) -> Option<String> {
        let mut text = self.snapshot.files.read(path).ok()?.content().to_owned();
        for change in changes {
            let Some(range) = change.range else {
                text = change.text;
                continue;
            };
            let index = LineIndex::new(&text);
            let [start, end] = [range.start, range.end].map(|position| self.encoding.offset(&text, &index, position));
            text.replace_range(start.min(end)..end.max(start), &change.text);
        }
        Some(text)
    }

    pub fn close(&mut self, path: &Path) {
        self.snapshot.files.remove(path);
        self.open.remove(path);
    }

    pub fn file(&self, path: &Path) -> Option<Arc<File>> {
        self.snapshot.read(path).ok()
    }

    pub fn open_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.open.keys()
    }

    /// `None` for a file that is not open.
    pub fn version(&self, path: &Path) -> Option<i32> {
        self.open.get(path).map(|(_, version)| *version)
    }

    pub fn uri(&self, path: &Path) -> Option<Uri> {
        let as_given =
            self.roots.iter().find_map(|(resolved, given)| Some(given.join(path.strip_prefix(resolved).ok()?)));
        self.open
            .get(path)
            .map(|(uri, _)| uri.clone())
            .or_else(|| Uri::from_file_path(as_given.as_deref().unwrap_or(path)))
    }
}
