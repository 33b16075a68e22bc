//! Keeps findings fit to be shown, whatever the files hold.

use std::path::Path;

use super::{Code, Finding, Severity};
use crate::secret;
use crate::suggest::count;

const MAX_PER_FILE: usize = 1000;
const MAX_BYTES: usize = 2000;

/// A message may quote an author's text of any length. Its two ends say what it is about.
pub(super) fn clipped(text: String) -> String {
    if text.len() <= MAX_BYTES {
        return text;
    }
    let (head, tail) = (text.floor_char_boundary(MAX_BYTES / 2), text.ceil_char_boundary(text.len() - MAX_BYTES / 4));
    format!("{}…{}", &text[..head], &text[tail..])
}

/// Masks the credentials that sorted findings quote, and sums up those of a file that has too many.
pub fn curb(findings: &mut Vec<Finding>) {
    if findings.len() > MAX_PER_FILE {
        *findings = findings.chunk_by(|a, b| file(a) == file(b)).flat_map(foremost).collect();
    }
    for text in findings.iter_mut().flat_map(|finding| finding.hint.iter_mut().chain([&mut finding.message])) {
        secret::mask(text);
    }
}

fn file(finding: &Finding) -> Option<&Path> {
    finding.span.as_ref().map(|span| span.file.path())
}

/// The first findings of one file, errors before warnings.
fn foremost(findings: &[Finding]) -> Vec<Finding> {
    let mut order: Vec<_> = (0..findings.len()).collect();
    order.sort_by_key(|&index| findings[index].severity);
    let rest = order.split_off(order.len().min(MAX_PER_FILE));
    order.sort_unstable();
    let summary = rest.first().map(|&index| {
        let Finding { span, severity, .. } = &findings[index];
        let noun = if *severity == Severity::Error { "more finding" } else { "more warning" };
        let message = format!("this file has {}, not shown", count(rest.len(), noun));
        Finding::new(Code::LimitExceeded, span.clone(), message).severity(*severity)
    });
    order.into_iter().map(|index| findings[index].clone()).chain(summary).collect()
}
