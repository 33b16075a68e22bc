//! What the shape cannot say of the settings' schema: secrets, defaults, and keywords that must agree.

use std::sync::Arc;

use crate::check::pattern::invalid_pattern;
use crate::finding::{Code, Finding, Safety, Severity};
use crate::json::Schema;
use crate::package::Source;
use crate::secret::{credential_in, is_secret_name};
use crate::suggest::closest;
use crate::yaml::{Node, Typed};

const UNSUPPORTED: Code = Code::SettingsSchemaUnsupported;

/// `findings` holds the faults of the schema's shape.
pub fn check(source: &Source, root: Node, findings: &mut Vec<Finding>) {
    Checker { source, findings }.properties(root, false);
}

struct Checker<'a> {
    source: &'a Source,
    findings: &'a mut Vec<Finding>,
}

impl Checker<'_> {
    fn properties(&mut self, object: Node, in_items: bool) {
        let (properties, required) = (object.get("properties"), object.get("required"));
        let names = properties.entries().map(|(name, _)| name.text());
        let mut listed: Vec<_> = required.items().map(Node::text).collect();
        for name in self.source.sound_items(required).filter(|name| properties.is_map() && !properties.has(name.text()))
        {
            listed.extend(closest(name.text(), names.clone()));
            let message = format!("`{}` is required, but is not among the `properties`", name.text());
            self.findings.push(name.unknown(UNSUPPORTED, message, names.clone()));
        }
        let required_is_known = self.source.sound(object.id).is_some() && self.source.is_sound_below(required.id);
        for (name, field) in properties.entries() {
            let may_be_unset = required_is_known && !listed.contains(&name.text()) && !field.has("default");
            if self.field(field, Some(name), in_items) && may_be_unset && field.get("type").text() != "object" {
                let message =
                    format!("`{}` has no `default` and is not `required`, so it could have no value", name.text());
                let finding = field.finding(Code::SettingsDefaultMissing, message);
                let finding =
                    finding.hint("give it a `default`, or list it under `required` of the object that holds it");
                // Whether the platform demands this inside an array too is not documented.
                self.findings.push(if in_items { finding.severity(Severity::Warning) } else { finding });
            }
        }
    }

    /// Checks a property, or the `items` of an array. Says whether it is valid, its default aside.
    fn field(&mut self, field: Node, name: Option<Node>, in_items: bool) -> bool {
        if let Some(finding) = secret(field, name) {
            // `writeOnly` and `format: password` break the shape too, and the whole field has to go anyway.
            let inside = format!("{}/", field.pointer());
            self.findings.retain(|other| !format!("{}/", other.path).starts_with(&inside));
            self.findings
                .push(finding.hint("settings are not kept secret: use a connection, or the `secrets` of an agent"));
            return false;
        }
        let before = self.findings.len();
        let kind = field.get("type").text();
        match kind {
            "object" => self.properties(field, in_items),
            "array" => _ = self.field(field.get("items"), None, true),
            "string" => self.findings.extend(invalid_pattern(field.get("pattern"), UNSUPPORTED)),
            _ => {}
        }
        if !self.source.is_sound_below(field.id) {
            return false;
        }
        self.findings.extend(foreign_values(field.get("enum"), kind));
        let valid = !self.findings[before..].iter().any(Finding::is_error);
        if valid {
            self.findings.extend(invalid_default(field));
        }
        valid
    }
}

fn secret(field: Node, name: Option<Node>) -> Option<Finding> {
    const CODE: Code = Code::SettingsSecretField;
    let (write_only, format) = (field.get("writeOnly"), field.get("format"));
    if write_only.as_bool() == Some(true) {
        return Some(write_only.key().finding(CODE, "`writeOnly` marks a secret, and a setting cannot hold one"));
    }
    if format.text() == "password" {
        return Some(format.finding(CODE, "a setting cannot hold a password"));
    }
    if let Some(name) = name.filter(|name| is_secret_name(name.text())) {
        return Some(name.finding(CODE, format!("the platform takes a setting called `{}` for a secret", name.text())));
    }
    field.get("default").descendants().chain(field.get("enum").items()).find_map(|value| {
        let range = credential_in(value.as_str()?)?;
        Some(value.finding_at(value.span_within(range), CODE, "this looks like a key or a token"))
    })
}

/// The values of an `enum` that are not of the field's type.
fn foreign_values(values: Node, kind: &str) -> Vec<Finding> {
    if values.exists() && matches!(kind, "object" | "array") {
        return vec![values.key().finding(UNSUPPORTED, format!("a setting of type `{kind}` cannot have an `enum`"))];
    }
    let foreign = values.items().filter(|value| match kind {
        "string" => value.as_str().is_none(),
        "integer" => value.as_i64().is_none(),
        "number" => value.as_f64().is_none(),
        _ => value.as_bool().is_none(),
    });
    let finding =
        |value: Node| value.finding(UNSUPPORTED, format!("this value is not of the setting's type, `{kind}`"));
    foreign.map(|value| retyped(finding(value), value, kind)).collect()
}

fn invalid_default(field: Node) -> Vec<Finding> {
    let Some(default) = field.get("default").present() else { return Vec::new() };
    let violations = Schema::new(Arc::new(field.to_json())).violations(&default.to_json());
    // A violation without a keyword is a pattern that only Python can compile.
    let findings = violations.into_iter().filter(|violation| !violation.keyword.is_empty()).map(|violation| {
        let value = default.at(&violation.path).present().unwrap_or(default);
        let schema = violation.path.split('/').skip(1).fold(field, |schema, token| {
            schema.get("items").present().unwrap_or_else(|| schema.get("properties").get(token))
        });
        let rule = schema.get(&violation.keyword);
        let message = format!("the default does not fit its setting: {}", violation.message);
        let mut finding = default.finding_at(value.focus(), Code::SettingsDefaultInvalid, message);
        if rule.exists() {
            finding = finding.related(rule.focus(), format!("it breaks this `{}`", violation.keyword));
        }
        match (violation.keyword.as_str(), value.as_str()) {
            ("type", _) => retyped(finding, value, rule.text()),
            ("enum", Some(text)) if let Some(meant) = closest(text, rule.items().filter_map(Node::as_str)) => {
                finding.suggest(text, [meant], |meant| value.replace(0..text.len(), meant))
            }
            _ => finding,
        }
    });
    findings.collect()
}

/// Adds the fix for a value that only has, or only lacks, quotes.
fn retyped(finding: Finding, value: Node, kind: &str) -> Finding {
    match (kind, value.unquote()) {
        ("string", _) if value.typed() != Some(Typed::Null) => finding.fix(Safety::Safe, "quote it", value.quote()),
        ("integer" | "number", Some((edit, Typed::Int(_))))
        | ("number", Some((edit, Typed::Float(_))))
        | ("boolean", Some((edit, Typed::Bool(_)))) => finding.fix(Safety::Safe, "unquote it", [edit]),
        _ => finding,
    }
}
