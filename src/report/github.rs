//! Findings as workflow commands, which GitHub Actions shows on the lines of a pull request.

use super::{Place, Places, printable};
use crate::finding::Finding;

pub fn annotations<'a>(findings: impl IntoIterator<Item = &'a Finding>, places: &Places) -> String {
    findings.into_iter().map(|finding| annotation(finding, places)).collect()
}

fn annotation(finding: &Finding, places: &Places) -> String {
    let (mut properties, mut message) = (format!("title={}", finding.code.name()), finding.full_message());
    if let Some(place) = finding.span.as_ref().map(|span| places.of(span)) {
        let Place { file, line, column, end_line, end_column } = &place;
        let file = escape(file).replace(':', "%3A").replace(',', "%2C");
        properties += &format!(",file={file},line={line},endLine={end_line}");
        // GitHub drops an annotation that has columns and several lines. Its end column is inclusive.
        if line == end_line {
            properties += &format!(",col={column},endColumn={}", (end_column - 1).max(*column));
        }
        // The log shows only the message.
        message = format!("{place}: {message}");
    }
    format!("::{} {properties}::{}\n", finding.severity.name(), escape(&message))
}

fn escape(text: &str) -> String {
    printable(text).replace('%', "%25")
}
