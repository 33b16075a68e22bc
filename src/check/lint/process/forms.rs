//! `form_conflicts_with_type` and `unknown_form_scope`.

use serde_json::json;

use super::Subject;
use crate::check::lint::known::{Known, shown};
use crate::finding::{Code, Finding};
use crate::json::{self, Json};
use crate::model::process::{Human, StepKind};
use crate::yaml::Node;

/// The keywords of which we can tell whether they admit a value. `format` is not asserted, but a form obeys it.
const UNDERSTOOD: [&str; 13] = [
    "type",
    "enum",
    "const",
    "minimum",
    "exclusiveMinimum",
    "maximum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "title",
    "description",
    "default",
    "examples",
];

pub fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    for (id, step) in subject.steps() {
        let StepKind::Human(human) = &step.kind else { continue };
        let Some(form) = human.form.as_ref().filter(|form| subject.source.is_sound_below(form.node)) else { continue };
        let node = subject.node(form.schema.node);
        let schema = Known::written(&form.schema, node);
        scopes(subject.node(form.uischema), schema, findings);
        if let Some(fields) = subject.task_fields(id).filter(|_| schema.is_direct() && schema.names().next().is_some())
        {
            conflicts(human, schema, node, fields, findings);
        }
    }
}

fn conflicts(human: &Human, form: Known, node: Node, fields: Known, findings: &mut Vec<Finding>) {
    let (code, task_type, properties) = (Code::FormConflictsWithType, &human.task_type, node.get("properties"));
    let is_prefilled = |name| human.custom_fields.as_ref().is_some_and(|fields| fields.get(name).is_some());
    for name in fields.required().filter(|name| !form.requires(name) && !is_prefilled(name)) {
        let (place, fault, hint) = match properties.get(name).present() {
            Some(field) => (field, format!("leaves `{name}` optional"), "list it under `required` in the form too"),
            None => {
                (properties, format!("has no field `{name}`"), "add it to the form, or fill it in with `customFields`")
            }
        };
        let message = format!("the form {fault}, but a task of type `{task_type}` cannot be completed without it");
        findings.push(fields.cite(place.finding(code, message).hint(hint), "required", "required here"));
    }
    for (key, declaration) in properties.entries() {
        let name = key.text();
        match (form.property(name), fields.property(name)) {
            (Some(offered), Some(accepted)) => {
                let Some((value, keyword)) = refused_value(offered, accepted) else { continue };
                let choice = declaration.get("enum").items().find(|item| json::equal(&item.to_json(), &value));
                let message = format!(
                    "the form allows {} for `{name}`, which the task type `{task_type}` refuses",
                    shown(&value)
                );
                let finding = choice
                    .unwrap_or(key)
                    .finding(code, message)
                    .hint("the task cannot be completed with that value: make the two agree");
                findings.push(accepted.cite(finding, keyword, "refused here"));
            }
            _ if fields.schema["additionalProperties"] == false && fields.lacks(name) => {
                let message = format!("the task type `{task_type}` refuses the field `{name}`");
                findings.push(fields.cite(
                    key.unknown(code, message, fields.names()),
                    "additionalProperties",
                    "it allows no other fields",
                ));
            }
            _ => {}
        }
    }
}

/// A value that `offered` admits, and the keyword by which `accepted` refuses it.
fn refused_value(offered: Known, accepted: Known) -> Option<(Json, &'static str)> {
    let refusal =
        |known: Known, value: &Json| if has_type(known, value) { known.excludes(value) } else { Some("type") };
    if offered.schema == accepted.schema
        || !offered.schema.as_object()?.keys().all(|key| UNDERSTOOD.contains(&key.as_str()))
    {
        return None;
    }
    let candidates = match offered.choices() {
        Some(choices) => choices.to_vec(),
        None => samples(offered.schema.get("type").map(|_| accepted)?),
    };
    let mut admitted = candidates.into_iter().filter(|value| refusal(offered, value).is_none());
    admitted.find_map(|value| refusal(accepted, &value).map(|keyword| (value, keyword)))
}

/// An ordinary value of each type, and the numbers at the bounds of a schema.
fn samples(bounded: Known) -> Vec<Json> {
    let bounds = [("minimum", -1.0), ("exclusiveMinimum", 0.0), ("maximum", 1.0), ("exclusiveMaximum", 0.0)];
    let beyond =
        bounds.into_iter().filter_map(|(keyword, step)| Some(json::number(bounded.schema[keyword].as_f64()? + step)));
    let is_text = bounded.schema.get("minLength").is_none() && bounded.schema.get("maxLength").is_none();
    beyond.chain([json!(1), json!(1.5), json!(true)]).chain(is_text.then(|| json!("any text"))).collect()
}

fn has_type(known: Known, value: &Json) -> bool {
    let names: &[&str] = match value {
        Json::Null => &["null"],
        Json::Bool(_) => &["boolean"],
        Json::Number(number) if number.as_f64().is_some_and(|number| number.fract() == 0.0) => &["integer", "number"],
        Json::Number(_) => &["number"],
        Json::String(_) => &["string"],
        Json::Array(_) => &["array"],
        Json::Object(_) => &["object"],
    };
    let mut declared = json::type_names(known.schema).peekable();
    declared.peek().is_none() || declared.any(|name| names.contains(&name))
}

/// Scopes under `options` are relative to a list's items, so only layouts and rules are followed.
fn scopes(element: Node, form: Known, findings: &mut Vec<Finding>) {
    findings.extend(unknown_scope(element.get("scope"), form));
    let lists = ["elements", "conditions"].into_iter().flat_map(|key| element.get(key).items());
    lists.chain(element.get("rule").get("condition").present()).for_each(|inner| scopes(inner, form, findings));
}

fn unknown_scope(scope: Node, mut holder: Known) -> Option<Finding> {
    let text = scope.as_str()?;
    let mut rest = text.strip_prefix('#')?;
    loop {
        let path = rest.strip_prefix("/properties/")?;
        let (name, start) = (path.split('/').next()?, text.len() - path.len());
        rest = &path[name.len()..];
        if let Some(field) = holder.property(name) {
            holder = field;
            continue;
        }
        let range = start..start + name.len();
        return (holder.is_direct() && !name.contains(['~', '%', '$'])).then(|| {
            let message = format!("the form has no field `{name}`, so this element has nothing to show or test");
            let finding = scope.finding_at(scope.span_within(range.clone()), Code::UnknownFormScope, message);
            let finding = finding.suggest(name, holder.names(), |meant| scope.replace(range, meant));
            holder.cite(finding, "properties", format!("`{name}` is not among these"))
        });
    }
}
