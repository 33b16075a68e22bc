//! `ignored_field` for keys beside `apiVersion`, `kind`, `key` and `spec`.

use crate::finding::{Code, Finding};
use crate::package::Source;

pub fn check(source: &Source, findings: &mut Vec<Finding>) {
    if !source.document.is_complete() || !source.spec().is_map() {
        return;
    }
    for (key, value) in source.root().entries() {
        if matches!(key.text(), "apiVersion" | "kind" | "key" | "spec" | "$schema") {
            continue;
        }
        // Such a key is a good place for anchors, which do have an effect.
        let written = source.document.file().text().get(key.span().range.end..value.span().range.end);
        if !written.is_some_and(|text| text.contains('&')) {
            let finding = key.finding(Code::IgnoredField, format!("the platform ignores `{}` here", key.text()));
            findings.push(
                finding.hint(
                    "it reads only `apiVersion`, `kind`, `key` and `spec`: indent this under `spec`, or remove it",
                ),
            );
        }
    }
}
