//! Findings as SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use super::{Places, manual};
use crate::finding::{Code, Finding, Fix};
use crate::json::Json;
use crate::source::Span;

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn log<'a>(findings: impl Iterator<Item = &'a Finding> + Clone, places: &Places) -> Json {
    let codes: BTreeSet<_> = findings.clone().map(|finding| finding.code).collect();
    let driver = json!({
        "name": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "rules": codes.into_iter().map(rule).collect::<Json>(),
    });
    let results: Json = findings.map(|finding| result(finding, places)).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}],
    })
}

fn rule(code: Code) -> Json {
    let summary = code.explanation().summary;
    json!({
        "id": code.name(),
        "shortDescription": {"text": summary},
        "help": {"text": summary, "markdown": manual::markdown(code)},
        "defaultConfiguration": {"level": code.severity()},
    })
}

fn result(finding: &Finding, places: &Places) -> Json {
    let location = |span: &Span| json!({"artifactLocation": artifact(span, places), "region": region(span, places)});
    let related = finding.related.iter().enumerate().map(|(id, related)| {
        json!({"id": id, "physicalLocation": location(&related.span), "message": message(&related.message)})
    });
    json!({
        "ruleId": finding.code.name(),
        "level": finding.severity,
        "message": message(&finding.full_message()),
        "locations": finding.span.iter().map(|span| json!({"physicalLocation": location(span)})).collect::<Json>(),
        "relatedLocations": related.collect::<Json>(),
        "fixes": finding.fix.iter().map(|found| fix(found, places)).collect::<Json>(),
        "properties": {"path": finding.path},
    })
}

fn fix(fix: &Fix, places: &Places) -> Json {
    let replacements = fix
        .edits
        .iter()
        .map(|edit| json!({"deletedRegion": region(&edit.span, places), "insertedContent": {"text": edit.text}}));
    json!({
        "description": message(&fix.title),
        "artifactChanges": [{"artifactLocation": artifact(&fix.edits[0].span, places), "replacements": replacements.collect::<Json>()}],
    })
}

/// In SARIF, `[text](target)` in a message is a link, which an author's text must not become.
fn message(text: &str) -> Json {
    json!({"text": text.replace("](", "\\](")})
}

fn artifact(span: &Span, places: &Places) -> Json {
    json!({"uri": utf8_percent_encode(&places.name(span.file.path()), ESCAPED_IN_PATH).to_string()})
}

fn region(span: &Span, places: &Places) -> Json {
    let place = places.of(span);
    json!({"startLine": place.line, "startColumn": place.column, "endLine": place.end_line, "endColumn": place.end_column})
}
