//! `limit_exceeded`: a `$ref` in a JSON Schema that no validation gets to the end of.

use std::collections::BTreeMap;

use crate::finding::{Code, Finding, Severity};
use crate::json::{DryRun, Json};
use crate::package::Source;
use crate::yaml::Node;

pub fn check(source: &Source, findings: &mut Vec<Finding>) {
    if !source.document.is_complete() || !source.document.file().text().contains("$ref") {
        return;
    }
    let mut schemas: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for holder in source.spec().descendants().filter(|node| node.get("$ref").as_str().is_some()) {
        if let Some(root) = holder.ancestors().filter(|node| is_schema(*node)).last() {
            schemas.entry(root.id).or_default().push(holder);
        }
    }
    findings.extend(schemas.into_iter().filter_map(|(root, holders)| runaway(source.document.node(root), &holders)));
}

fn is_schema(node: Node) -> bool {
    let key = node.key().text();
    matches!(key, "data" | "schema") || key.ends_with("Schema") || node.parent().key().text() == "contract"
}

/// Null leads into no property or item, so what it runs into is there for every value.
fn runaway(root: Node, holders: &[Node]) -> Option<Finding> {
    let (schema, above) = (root.to_json(), root.pointer().len());
    let mut run = DryRun::of(&schema)?;
    holders.iter().find_map(|holder| {
        let runaway = run.apply(schema.pointer(&holder.pointer()[above..])?, &Json::Null).err()?;
        let finding = holder.get("$ref").finding(Code::LimitExceeded, format!("from here the schema {runaway}"));
        // The platform publishes it, and fails only when a value gets this far.
        Some(finding.severity(Severity::Warning).hint("no value can be validated against it"))
    })
}
