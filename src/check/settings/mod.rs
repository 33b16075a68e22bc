//! The declaration of a package's settings: their schema, then their form, then their labels.
//!
//! As on the platform, each of the three is judged only once those before it have no error.

mod form;
mod schema;

use super::messages::Messages;
use crate::finding::{Code, Finding};
use crate::package::Package;
use crate::yaml::Node;

/// A property of the schema, at any depth but not inside `items`.
struct Setting<'a> {
    /// The names that lead to it, joined by dots.
    path: String,
    schema: Node<'a>,
}

/// `findings` already holds the faults of the declaration's shape.
pub fn check(package: &Package, messages: &mut Messages, findings: &mut Vec<Finding>) {
    let source = &package.manifest_source;
    let declaration = source.spec().get("settings");
    if !declaration.exists() || !source.was_validated() {
        return;
    }
    let mut take = |code| findings.extract_if(.., |finding| finding.code == code).collect::<Vec<_>>();
    let (mut found, of_form) = (take(Code::SettingsSchemaUnsupported), take(Code::SettingsUischemaUnsupported));
    let (schema, form) = (declaration.get("schema"), declaration.get("uischema"));
    let mut settings = Vec::new();
    list(schema, "", &mut settings);

    schema::check(source, schema, &mut found);
    if !found.iter().any(Finding::is_error) && form.exists() {
        found.extend(of_form);
        form::check(package, form, &settings, &mut found);
    }
    if found.iter().any(Finding::is_error) {
        messages.allow_all();
    } else {
        labels(package, declaration, &settings, messages, &mut found);
    }
    findings.extend(found);
}

fn list<'a>(object: Node<'a>, prefix: &str, settings: &mut Vec<Setting<'a>>) {
    for (name, schema) in object.get("properties").entries() {
        let path = format!("{prefix}{}", name.text());
        let inner = format!("{path}.");
        settings.push(Setting { path, schema });
        list(schema, &inner, settings);
    }
}

fn labels(
    package: &Package,
    declaration: Node,
    settings: &[Setting],
    messages: &mut Messages,
    findings: &mut Vec<Finding>,
) {
    let name = package.manifest_source.root().get("key").text();
    let implied = settings.iter().map(|setting| (format!("{name}.settings.{}", setting.path), setting.schema));
    let elements = form::elements(declaration.get("uischema"));
    let written = elements.iter().flat_map(|(element, _)| [element.get("label"), element.get("text")]);
    let written = written.filter_map(|label| Some((label.as_str()?.to_owned(), label)));
    let labels: Vec<_> = [(format!("{name}.title"), declaration)].into_iter().chain(implied).chain(written).collect();
    if messages.lacks_locales {
        let keys = crate::suggest::listing(labels.iter().map(|(key, _)| key.as_str()));
        let finding =
            declaration.finding(Code::SettingsLabelMissing, "settings need labels, but the package has no `locales`");
        findings
            .push(finding.hint(format!("add `locales: [en]`, `defaultLocale: en`, and `i18n/en.yaml` with {keys}")));
    }
    // All are recorded first, so that one label is not taken for a misspelling of another.
    for (key, _) in &labels {
        messages.allow(key);
        messages.allow(&format!("{key}.help"));
    }
    findings.extend(labels.iter().filter_map(|(key, node)| messages.need(key, *node, Code::SettingsLabelMissing)));
}
