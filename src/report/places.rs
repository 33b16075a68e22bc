//! Spans as file names, lines and columns.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use crate::source::Span;

/// Counted from 1, in characters. The end is the first position after the span.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

pub struct Places {
    working_directory: PathBuf,
    /// For each file, its name and the offsets at which its lines start.
    lines: RefCell<foldhash::HashMap<PathBuf, (String, Vec<usize>)>>,
}

impl Places {
    pub fn new(working_directory: impl Into<PathBuf>) -> Self {
        Self { working_directory: working_directory.into(), lines: RefCell::default() }
    }

    /// A path relative to the working directory, with `/`.
    pub fn name(&self, path: &Path) -> String {
        Self::relative(path, &self.working_directory)
    }

    pub fn relative(path: &Path, base: &Path) -> String {
        let relative = pathdiff::diff_paths(path, base);
        relative.as_deref().unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    pub fn of(&self, span: &Span) -> Place {
        let mut lines = self.lines.borrow_mut();
        let (path, text) = (span.file.path(), span.file.text());
        let (name, starts) = lines.entry(path.to_owned()).or_insert_with(|| {
            (self.name(path), std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect())
        });
        let position = |offset: usize| {
            let line = starts.partition_point(|&start| start <= offset);
            text.get(starts[line - 1]..offset).map_or((1, 1), |before| (line as u32, before.chars().count() as u32 + 1))
        };
        let ((line, column), (end_line, end_column)) = (position(span.range.start), position(span.range.end));
        Place { file: name.clone(), line, column, end_line, end_column }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}
