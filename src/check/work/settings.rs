//! A rule's reads of the package's settings.

use super::Checker;
use crate::check::process::settings_schema;
use crate::finding::{Code, Finding};
use crate::package::Package;
use crate::work::rule::{Read, Root, Usage};
use crate::yaml::Node;

impl Checker<'_> {
    pub(super) fn settings_reads(&mut self, package: &Package, reads: &[Read]) {
        for read in reads.iter().filter(|read| read.path.root == Root::Settings) {
            let node = self.node(read.node);
            if let Some((_, schema)) = settings_schema(package) {
                self.findings.extend(misread(node, read, schema));
            } else if package.manifest.settings.is_none() && package.manifest_source.is_sound() {
                let span = node.span_within(read.range.clone());
                let finding = node.finding_at(span, Code::SettingsRefUnknown, "this package declares no settings");
                self.findings.push(finding.hint("declare them under `spec.settings` in `package.yaml`"));
            }
        }
    }
}

fn misread(node: Node, read: &Read, schema: Node) -> Option<Finding> {
    let (mut field, mut end) = (schema, read.range.start + Root::Settings.name().len());
    for segment in &read.path.segments {
        let range = end + 1..end + 1 + segment.len();
        let is_index = field.get("type").text() == "array" && segment.bytes().all(|byte| byte.is_ascii_digit());
        let next = if is_index { field.get("items") } else { field.get("properties").get(segment) };
        if !next.exists() {
            let message = format!("the package's settings have no `{}`", &node.text()[read.range.start..range.end]);
            let finding = node.finding_at(node.span_within(range.clone()), Code::SettingsRefUnknown, message);
            let known = field.get("properties").entries().map(|(key, _)| key.text());
            return Some(finding.suggest(segment, known, |meant| node.replace(range, meant)));
        }
        (field, end) = (next, range.end);
    }
    let declared = field.get("type").as_str().unwrap_or("object");
    let needed = match (read.usage, declared) {
        (Usage::Ordered, "object" | "array" | "boolean") => "a number or a string",
        (Usage::Scalar, "object" | "array") => "a number, a string or a boolean",
        (Usage::Compared, "object") => "a scalar or an array",
        (Usage::List, _) if declared != "array" => "an array",
        _ => return None,
    };
    let message = format!("{needed} is needed here, but `{}` is of type `{declared}`", read.path);
    let finding = node.finding_at(node.span_within(read.range.clone()), Code::SettingsRefType, message);
    Some(finding.related(field.focus(), "declared here"))
}
