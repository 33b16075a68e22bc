//! `# package-sdk: allow(code, ...)` on a node, or on the line above it, silences those warnings within that node.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::finding::{Code, Finding, Severity};
use crate::source::{Edit, File};
use crate::yaml::{self, Document, Node, Style};

const MARK: &str = "package-sdk:";

struct Comment {
    /// From `allow` to the end of the line.
    directive: Range<usize>,
    /// Where each code stands. `None` if the list is malformed.
    codes: Option<Vec<Range<usize>>>,
    /// The text that it speaks for.
    reach: Range<usize>,
}

/// Drops the warnings that a comment in their file allows. It needs nothing but the findings, so it serves those of
/// a run as well as those of a check.
pub fn filter(findings: &mut Vec<Finding>) {
    let mut files: HashMap<*const File, (Arc<File>, Vec<Comment>)> = HashMap::new();
    findings.retain(|finding| {
        let Some(span) = finding.span.as_ref().filter(|_| !finding.is_error()) else { return true };
        let (file, comments) = files.entry(Arc::as_ptr(&span.file)).or_insert_with(|| {
            let marked = span.file.text().contains(MARK);
            (span.file.clone(), if marked { comments(&yaml::parse(&span.file).0) } else { Vec::new() })
        });
        let around = comments.iter().filter(|comment| comment.reach.contains(&span.range.start));
        !around
            .flat_map(|comment| comment.codes.iter().flatten())
            .any(|code| &file.text()[code.clone()] == finding.code.name())
    });
}

/// Warns of comments that silence nothing because they are misspelt.
pub(super) fn check(document: &Document, findings: &mut Vec<Finding>) {
    let file = document.file();
    for comment in comments(document) {
        let Some(codes) = comment.codes else {
            let finding =
                Finding::new(Code::InvalidAllow, file.span(comment.directive), "this comment silences nothing");
            findings.push(finding.hint("name the warnings in brackets: `# package-sdk: allow(code, ...)`"));
            continue;
        };
        for span in codes.into_iter().map(|code| file.span(code)) {
            if Code::named(span.text()).is_none() {
                let warnings = Code::ALL.iter().filter(|code| code.severity() == Severity::Warning);
                let message = format!("there is no warning `{}`, so this silences nothing", span.text());
                findings.push(Finding::new(Code::InvalidAllow, span.clone(), message).suggest(
                    span.text(),
                    warnings.map(|code| code.name()),
                    |meant| Some(Edit { span: span.clone(), text: meant.to_owned() }),
                ));
            }
        }
    }
}

fn comments(document: &Document) -> Vec<Comment> {
    let (file, text) = (document.file(), document.file().text());
    if !text.contains(MARK) {
        return Vec::new();
    }
    let layout = Layout::of(document);
    let mut searched = 0;
    let comment = |(mark, _): (usize, &str)| {
        let line = (mark >= searched).then(|| file.line_at(mark))?;
        searched = line.end;
        let hash = layout.comment_start(text, line.clone())?;
        let directive = text[hash + 1..line.end].trim_start().strip_prefix(MARK)?.trim_start();
        let list = directive.strip_prefix("allow")?;
        let offset = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
        let codes = list.trim_start().strip_prefix('(').and_then(|list| list.split_once(')')).map(|(list, _)| {
            let names = list.split(',').map(str::trim).filter(|name| !name.is_empty());
            names.map(|name| offset(name)..offset(name) + name.len()).collect::<Vec<_>>()
        });
        Some(Comment {
            directive: offset(directive)..line.end,
            codes: codes.filter(|codes| !codes.is_empty()),
            reach: layout.reach(file, line.start..hash),
        })
    };
    text.match_indices(MARK).filter_map(comment).collect()
}

/// Where things stand in a document's own file. Both lists are sorted by their starts.
struct Layout {
    /// The text of scalars, in which a `#` is no comment.
    scalars: Vec<Range<usize>>,
    /// What a comment can speak for: the root, each list item, and each key with its value.
    nodes: Vec<Range<usize>>,
}

impl Layout {
    fn of(document: &Document) -> Self {
        let own = |node: Node| Some(node.span()).filter(|span| Arc::ptr_eq(&span.file, document.file()));
        let range = |node: Node| own(node).map(|span| span.range);
        let scalar = |node: Node| {
            let span = own(node)?;
            // A comment may follow the header of a block scalar.
            let header = if node.scalar()?.style == Style::Block { span.text().find('\n')? } else { 0 };
            Some(span.range.start + header..span.range.end)
        };
        let (mut scalars, mut nodes) = (Vec::new(), Vec::from_iter(range(document.root())));
        for node in document.root().descendants() {
            scalars.extend(scalar(node));
            nodes.extend(node.items().filter_map(range));
            for (key, value) in node.entries() {
                scalars.extend(scalar(key));
                nodes.extend(range(key).map(|key| key.start..range(value).map_or(0, |value| value.end).max(key.end)));
            }
        }
        scalars.sort_by_key(|range| range.start);
        nodes.sort_by_key(|range| range.start);
        Self { scalars, nodes }
    }

    fn comment_start(&self, text: &str, line: Range<usize>) -> Option<usize> {
        text[line.clone()].match_indices('#').map(|(at, _)| line.start + at).find(|&at| {
            let before = &self.scalars[..self.scalars.partition_point(|scalar| scalar.start <= at)];
            (at == line.start || text[..at].ends_with([' ', '\t'])) && before.last().is_none_or(|last| last.end <= at)
        })
    }

    /// What a comment speaks for, given the part of its line that comes before it.
    fn reach(&self, file: &File, before: Range<usize>) -> Range<usize> {
        let first = self.nodes.partition_point(|node| node.start < before.start);
        let (earlier, later) = self.nodes.split_at(first);
        let written = file.text()[before.clone()].trim();
        let starts_here = later.first().is_some_and(|node| node.start < before.end);
        if !starts_here && !written.is_empty() && written != "-" {
            // The comment follows the last line of a value that began above.
            return earlier.iter().rfind(|node| node.end > before.start).cloned().unwrap_or_default();
        }
        let Some(line) = later.first().map(|node| file.line_at(node.start)) else { return 0..0 };
        let ends = later.iter().take_while(|node| node.start <= line.end).map(|node| node.end);
        line.start..ends.fold(line.end, usize::max)
    }
}
