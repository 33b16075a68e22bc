//! The variables that a manifest declares, against those that its objects use.

use std::collections::HashSet;

use crate::finding::{Code, Finding};
use crate::model::manifest::VariableKind;
use crate::package::Package;
use crate::package::variables::references;
use crate::suggest::closest;

pub fn check(package: &Package) -> Vec<Finding> {
    let (source, declared) = (&package.manifest_source, &package.manifest.variables);
    let mut findings = Vec::new();
    if !source.document.is_complete() || source.sound(source.spec().id).is_none() {
        return findings;
    }
    let mut used = HashSet::new();
    let mut meant = HashSet::new();
    for node in package.objects.iter().flat_map(|object| object.source.spec().descendants()) {
        for (range, name) in references(node.written_text()) {
            if used.insert(name) && declared.get(name).is_none() {
                let span = node.written_span_within(range.start + 2..range.end - 1);
                let finding = node.finding_at(
                    span.clone(),
                    Code::VariableUndeclared,
                    format!("the variable `{name}` is not declared"),
                );
                let similar = closest(name, declared.keys());
                meant.extend(similar);
                findings.push(match similar {
                    Some(similar) => finding
                        .suggest(name, [similar], |text| Some(crate::source::Edit { span, text: text.to_owned() })),
                    None => finding
                        .hint("declare it under `spec.variables` in `package.yaml`, with a `kind` and a `description`"),
                });
            }
        }
    }
    let all_read = package.unidentified.is_empty() && package.sources().all(|source| source.document.is_complete());
    for (name, variable) in declared.iter() {
        if let Some(key) = source
            .sound(name.node)
            .filter(|_| all_read && !used.contains(name.as_str()) && !meant.contains(name.as_str()))
        {
            let finding = key.finding(Code::VariableUnused, format!("no object uses the variable `{name}`"));
            findings
                .push(finding.hint("delete it, or use it in an object; uses in scenarios and comments do not count"));
        }
        if !source.is_sound_below(variable.node) {
            continue;
        }
        for value in [&variable.default, &variable.example].into_iter().flatten() {
            if let Some(expected) = misfit(variable.kind, value) {
                let message =
                    format!("`{name}` is of kind `{}`, so its value must be {expected}", variable.kind.name());
                findings.push(source.document.node(value.node).finding(Code::VariableInvalidValue, message));
            }
        }
        if let Some(required) =
            variable.required.as_ref().filter(|required| required.value && variable.default.is_some())
        {
            let message = format!("`{name}` has a default, so `required: true` has no effect");
            let finding = source.document.node(required.node).finding(Code::VariableRequiredWithDefault, message);
            findings.push(finding.hint("delete `required`, or turn the `default` into an `example`"));
        }
    }
    findings
}

/// What a value of the kind must be, if `value` is not that.
fn misfit(kind: VariableKind, value: &str) -> Option<&'static str> {
    let (fits, expected) = match kind {
        VariableKind::String => return None,
        VariableKind::Integer => {
            let digits = value.trim().strip_prefix('-').unwrap_or(value.trim());
            (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()), "a whole number")
        }
        VariableKind::Url => {
            let rest =
                value.split_once("://").filter(|(scheme, _)| matches!(&*scheme.to_lowercase(), "http" | "https"));
            (rest.is_some_and(|(_, rest)| rest.starts_with(|c| !"/?#".contains(c))), "an `http://` or `https://` URL")
        }
        _ => (uuid::Uuid::try_parse(value).is_ok(), "a UUID"),
    };
    (!fits && references(value).next().is_none()).then_some(expected)
}
