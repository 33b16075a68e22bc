//! The layout of the settings' form, against their schema.

use std::collections::HashMap;

use super::Setting;
use crate::check::pattern::invalid_pattern;
use crate::finding::{Code, Finding, Safety};
use crate::package::Package;
use crate::yaml::Node;

const UNSUPPORTED: Code = Code::SettingsUischemaUnsupported;
const MAX_DEPTH: usize = 5;
const MAX_ELEMENTS: usize = 200;

/// Every element in the order written, with its depth. That of the root is 1.
pub fn elements(root: Node) -> Vec<(Node, usize)> {
    let (mut found, mut pending) = (Vec::new(), vec![(root, 1)]);
    while let Some((element, depth)) = pending.pop() {
        found.push((element, depth));
        let from = pending.len();
        pending.extend(element.get("elements").items().map(|inner| (inner, depth + 1)));
        pending[from..].reverse();
    }
    found
}

/// `findings` holds the faults of the form's shape.
pub fn check(package: &Package, root: Node, settings: &[Setting], findings: &mut Vec<Finding>) {
    let source = &package.manifest_source;
    let elements = elements(root);
    if matches!(root.get("type").text(), "Control" | "Label") {
        let finding = root.get("type").finding(UNSUPPORTED, "the top of a form must be a layout or a `Group`");
        findings.push(finding.hint("put this under `elements` of a `VerticalLayout`"));
    }
    if let Some((element, _)) = elements.iter().find(|(_, depth)| *depth > MAX_DEPTH) {
        findings.push(element.finding(UNSUPPORTED, format!("a form may be at most {MAX_DEPTH} elements deep")));
    }
    if let Some((element, _)) = elements.get(MAX_ELEMENTS) {
        let message = format!("a form may have at most {MAX_ELEMENTS} elements, but has {}", elements.len());
        findings.push(element.finding(UNSUPPORTED, message));
    }
    let scopes: Vec<_> =
        settings.iter().map(|setting| format!("#/properties/{}", setting.path.replace('.', "/properties/"))).collect();
    let mut controls = HashMap::new();
    for (element, _) in elements {
        let (scope, condition) = (element.get("scope"), element.at("/rule/condition"));
        let written = [scope, condition.get("scope")].into_iter().filter_map(|scope| source.sound(scope.id));
        findings.extend(written.filter_map(|scope| unknown_scope(scope, &scopes)));
        findings.extend(invalid_pattern(condition.at("/schema/pattern"), UNSUPPORTED));
        match element.get("type").text() {
            "Group" => {
                findings.extend(source.sound(element.get("label").id).and_then(|label| foreign_label(package, label)))
            }
            "Control" if scopes.iter().any(|known| known == scope.text()) => {
                findings.extend(controls.insert(scope.text(), scope).map(|first| {
                    scope
                        .finding(UNSUPPORTED, "this setting already has a `Control`")
                        .related(first.span(), "the other one")
                }));
            }
            _ => {}
        }
    }
    if findings.iter().any(Finding::is_error) {
        return;
    }
    for (setting, scope) in settings.iter().zip(&scopes) {
        let mut around = scope.match_indices("/properties/").map(|(at, _)| &scope[..at]).chain([scope.as_str()]);
        if setting.schema.get("type").text() != "object" && !around.any(|scope| controls.contains_key(scope)) {
            let message = format!("the form has no `Control` for `{}`, so nobody can change it there", setting.path);
            let finding = root.finding(Code::SettingsUischemaUncovered, message);
            let finding = finding.related(setting.schema.focus(), "declared here");
            findings.push(finding.hint(format!("add `{{type: Control, scope: \"{scope}\"}}`")));
        }
    }
}

/// Blames the first name of the pointer that does not exist.
fn unknown_scope(scope: Node, scopes: &[String]) -> Option<Finding> {
    let text = scope.text();
    let mut ends = text.match_indices("/properties/").skip(1).map(|(at, _)| at).chain([text.len()]);
    let end = ends.find(|end| !scopes.iter().any(|known| *known == text[..*end]))?;
    let (parent, name) = text[..end].rsplit_once('/')?;
    let siblings = scopes.iter().filter_map(|known| known.rsplit_once('/')).filter(|(own, _)| *own == parent);
    let range = end - name.len()..end;
    let finding =
        scope.finding_at(scope.span_within(range.clone()), UNSUPPORTED, format!("there is no setting `{name}` here"));
    Some(finding.suggest(name, siblings.map(|(_, name)| name), |meant| scope.replace(range, meant)))
}

fn foreign_label(package: &Package, label: Node) -> Option<Finding> {
    let prefix = format!("{}.settings.groups.", package.manifest_source.root().get("key").text());
    let text = Some(label.text()).filter(|text| !text.starts_with(&prefix))?;
    let meant = format!("{prefix}{}", text.rsplit('.').next()?);
    let finding = label.finding(UNSUPPORTED, format!("the label of a `Group` must start with `{prefix}`"));
    Some(finding.fix(Safety::Unsafe, format!("write `{meant}`"), label.replace(0..text.len(), &meant)))
}
