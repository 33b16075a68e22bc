//! Spans as file names, lines and columns.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use line_index::{LineIndex, TextSize, WideEncoding};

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
    lines: RefCell<HashMap<PathBuf, LineIndex>>,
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
        let index = lines.entry(span.file.path().to_owned()).or_insert_with(|| LineIndex::new(span.file.text()));
        let position = |offset: usize| {
            let found =
                index.try_line_col(TextSize::new(offset as u32)).and_then(|at| index.to_wide(WideEncoding::Utf32, at));
            found.map_or((1, 1), |at| (at.line + 1, at.col + 1))
        };
        let ((line, column), (end_line, end_column)) = (position(span.range.start), position(span.range.end));
        Place { file: self.name(span.file.path()), line, column, end_line, end_column }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}
