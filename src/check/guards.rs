//! The guards that the platform puts on every document that it stores: size, valid JSON Schema, no secrets.
//!
//! Each passes an absent node.

use crate::finding::{Code, Finding, Safety};
use crate::json::{Excess, Json, Schema};
use crate::secret;
use crate::shape::subject;
use crate::source::Edit;
use crate::yaml::Node;

/// The usual limit on a document, in bytes of compact JSON.
pub const LARGE: usize = Excess::USUAL_BYTES;
/// The limit on the parts of a rule, and on a few other documents.
pub const SMALL: usize = 16 * 1024;

const TYPES: [&str; 7] = ["string", "integer", "number", "boolean", "object", "array", "null"];

pub fn size(node: Node, max_bytes: usize) -> Option<Finding> {
    too_big(&node.to_json(), node, max_bytes)
}

fn too_big(json: &Json, node: Node, max_bytes: usize) -> Option<Finding> {
    let excess = Excess::of(json, max_bytes)?;
    let message = format!("{} {excess}", subject(node));
    Some(match excess {
        Excess::Bytes { .. } => node
            .finding(Code::PayloadTooLarge, message)
            .hint("the platform measures compact JSON, in which a character outside ASCII takes six bytes"),
        Excess::Values => node.finding(Code::PayloadTooLarge, message),
        Excess::Depth => {
            let limit = node.ancestors().count() + Excess::MAX_DEPTH;
            let deep = node.descendants().find(|inner| inner.ancestors().count() >= limit).unwrap_or(node);
            node.finding(Code::PayloadTooDeep, message).related(deep.focus(), "this lies too deep")
        }
    })
}

/// An author's JSON Schema must be small, self-contained and valid under draft 2020-12.
pub fn schema(node: Node, max_bytes: usize) -> Vec<Finding> {
    if !node.exists() {
        return Vec::new();
    }
    let json = node.to_json();
    if let Some(finding) = too_big(&json, node, max_bytes) {
        return vec![finding];
    }
    // The platform does not tell a keyword from a property that happens to have its name.
    let foreign = node.descendants().flat_map(Node::entries).filter(|(key, target)| {
        matches!(key.text(), "$ref" | "$dynamicRef" | "$recursiveRef")
            && !target.as_str().is_some_and(|target| target.starts_with('#'))
    });
    let mut findings: Vec<_> = foreign
        .map(|(key, target)| {
            let message = format!("`{}` must point inside this schema, and so start with `#`", key.text());
            target.finding(Code::InvalidJsonSchema, message).hint("copy the target under `$defs`, and refer to that")
        })
        .collect();
    let invalid = invalid_schema(&json, node, Code::InvalidJsonSchema);
    findings.extend(invalid.filter(|invalid| findings.iter().all(|other| other.path != invalid.path)));
    findings
}

/// Each member, at any depth, whose name suggests a secret.
pub fn secret_names(node: Node) -> Vec<Finding> {
    let keys = node.descendants().flat_map(Node::entries).map(|(key, _)| key);
    keys.filter(|key| secret::is_secret_name(key.text()))
        .map(|key| {
            let message = format!("the platform takes a member named `{}` for a secret, and refuses it", key.text());
            key.finding(Code::SecretMaterialRejected, message)
                .hint("it judges by the name alone: rename the member, or name a stored secret under `secretRef`")
        })
        .collect()
}

/// A key or a token inside a string.
pub fn secret_text(node: Node) -> Option<Finding> {
    let span = node.span_within(secret::credential_in(node.as_str()?)?);
    let finding = node.finding_at(span, Code::SecretMaterialRejected, "this looks like a key or a token");
    Some(finding.hint("the platform refuses to store secrets in a package; if this one is real, revoke it"))
}

/// A finding at one keyword that breaks the meta-schema, if any does.
pub fn invalid_schema(schema: &Json, root: Node, code: Code) -> Option<Finding> {
    let fault = Schema::fault(schema)?;
    let node = root.at(&fault.path).present().unwrap_or(root);
    Some(match (node.key().text(), node.as_str(), node.as_bool()) {
        ("type", Some(name), _) if node.parent().key().text() != "properties" || !TYPES.contains(&name) => {
            let meant = match name {
                "str" | "text" => "string",
                "int" => "integer",
                "float" | "double" | "decimal" => "number",
                "bool" => "boolean",
                "map" | "dict" => "object",
                "list" => "array",
                other => other,
            };
            let finding = node.finding(code, format!("`{name}` is not a type of JSON Schema"));
            let edit = |meant: &str| node.replace(0..name.len(), meant);
            if meant == name { finding.suggest(name, TYPES, edit) } else { finding.propose(meant, edit(meant)) }
        }
        ("required", _, Some(_)) => node
            .finding(code, "in JSON Schema, `required` is a list of property names")
            .hint("list this property under `required` of the object that holds it"),
        (key, Some(name), _) if TYPES.contains(&name) => node
            .finding(code, format!("`{key}` must be a schema, not a bare type"))
            .hint(format!("write `{{type: {name}}}`"))
            .fix(Safety::Safe, "make it a schema", [Edit { span: node.span(), text: format!("{{type: {name}}}") }]),
        _ => node.finding(code, format!("this is not valid JSON Schema: {}", fault.message)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::File;
    use crate::yaml;

    fn found<T: IntoIterator<Item = Finding>>(text: &str, guard: impl Fn(Node) -> T) -> Vec<String> {
        let (document, _) = yaml::parse(&File::new("a.yaml", text));
        let line = |finding: Finding| format!("{} {}", finding.code.name(), finding.span.unwrap().text());
        guard(document.root().get("a")).into_iter().map(line).collect()
    }

    #[test]
    fn size_counts_escaped_bytes_and_levels() {
        assert!(found("a: яя", |node| size(node, 14)).is_empty());
        assert_eq!(found("a: яя", |node| size(node, 13)), ["payload_too_large яя"]);
        let nested = |levels| format!("a: {}1{}", "[".repeat(levels), "]".repeat(levels));
        assert!(found(&nested(19), |node| size(node, LARGE)).is_empty());
        assert_eq!(found(&nested(20), |node| size(node, LARGE)), ["payload_too_deep a"]);
    }

    #[test]
    fn a_schema_is_self_contained_and_valid() {
        let text = "a: {properties: {x: {$ref: x.json}, y: {$ref: '#/$defs/y'}, z: {type: text}}}";
        assert_eq!(found(text, |node| schema(node, LARGE)), ["invalid_json_schema x.json", "invalid_json_schema text"]);
    }

    #[test]
    fn secrets_are_found_by_name_and_by_form() {
        assert_eq!(found("a: [{secretRef: x, b: {api_key: y}}]", secret_names), ["secret_material_rejected api_key"]);
        let key = format!("sk-{}", "a".repeat(16));
        assert_eq!(found(&format!("a: use {key} here"), secret_text), [format!("secret_material_rejected {key}")]);
    }
}
