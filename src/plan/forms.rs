//! The form in which the platform compares an object with the published one.

use serde_json::json;

use crate::json::{self, Json, Object as Members};
use crate::model::Kind;
use crate::package::{Object, Package, variables};

/// `published` is the form of the version before, which a task type falls back on.
pub fn form(package: &Package, object: &Object, published: Option<&Members>) -> Members {
    let mut spec = object.source.spec().to_json();
    json::normalise_numbers(&mut spec);
    match object.kind {
        Kind::Calendar => sort_calendar(&mut spec),
        Kind::View => inline_components(package, &mut spec),
        _ => {}
    }
    let Json::Object(mut form) = spec else { return Members::new() };
    if form.get("workspaceId").and_then(Json::as_str).is_some_and(is_variable) {
        form.shift_remove("workspaceId");
    }
    match object.kind {
        Kind::TaskType => {
            let reset = json!({"displayName": "", "description": "", "fieldSchema": {}, "approvalSchema": {}, "execution": null});
            fill(&mut form, &reset);
            fill(&mut form, &published.cloned().map_or(Json::Null, Json::Object));
            let empty = json!({
                "contextSchema": {}, "instructions": "", "completionSchema": {}, "artifactSchema": {},
                "acceptance": [], "executorRoles": [],
            });
            fill(&mut form, &empty);
        }
        Kind::Agent => {
            fill(&mut form, &json!({"state": "running"}));
            if let Some(placement) = member(&mut form, "placement") {
                fill(placement, &json!({"replicas": 1}));
            }
        }
        Kind::WorkRule => {
            let defaults = json!({
                "description": "", "condition": true, "interpretation": null, "identity": null, "status": "enabled",
                "workspaceId": null,
            });
            fill(&mut form, &defaults);
            if let Some(interpretation) = member(&mut form, "interpretation") {
                fill(interpretation, &json!({"inputs": {}}));
            }
            if let Some(action) = member(&mut form, "action") {
                action.retain(|name, value| name != "fields" || *value != json!({}));
            }
        }
        _ => {}
    }
    form
}

fn is_variable(text: &str) -> bool {
    variables::references(text).next().is_some_and(|(range, _)| range.len() == text.len())
}

fn member<'a>(form: &'a mut Members, name: &str) -> Option<&'a mut Members> {
    form.get_mut(name)?.as_object_mut()
}

fn fill(form: &mut Members, defaults: &Json) {
    for (name, value) in defaults.as_object().into_iter().flatten() {
        form.entry(name).or_insert_with(|| value.clone());
    }
}

fn sort_calendar(spec: &mut Json) {
    fn list<'a>(object: &'a mut Json, name: &str) -> &'a mut [Json] {
        object.get_mut(name).and_then(Json::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
    }
    list(spec, "weekend").sort_by_key(Json::as_i64);
    list(spec, "years").sort_by_key(|year| year["year"].as_i64());
    for year in list(spec, "years") {
        for dates in ["holidays", "workdays", "shortDays"] {
            list(year, dates).sort_by(|a, b| a.as_str().cmp(&b.as_str()));
        }
    }
}

/// Components do not nest, so what is inlined is not searched again.
fn inline_components(package: &Package, value: &mut Json) {
    let key = value["component"].as_str().filter(|_| value["block"] == "component");
    if let Some(component) = package.own(Kind::Component).find(|component| Some(component.key.as_str()) == key) {
        value["component"] = json!({"key": component.key.value, "spec": component.source.spec().to_json()});
        return;
    }
    match value {
        Json::Array(items) => items.iter_mut().for_each(|item| inline_components(package, item)),
        Json::Object(members) => members.values_mut().for_each(|member| inline_components(package, member)),
        _ => {}
    }
}
