//! The values that expressions read as `settings`.

use serde_json::json;

use super::{Catalog, Package};
use crate::json::{self, Json, Object};
use crate::model::Kind;
use crate::secret;

/// Why the platform would not save some settings.
#[derive(Debug, PartialEq)]
pub struct SettingsRefusal {
    pub code: &'static str,
    pub message: String,
    /// The faults, where the platform lists them.
    pub details: Json,
}

impl Package {
    pub fn refuse_settings(&self, values: &Json, catalog: &Catalog) -> Option<SettingsRefusal> {
        let refusal = |code, message: String, details| Some(SettingsRefusal { code, message, details });
        let Some(schema) = self.manifest.settings.as_ref().map(|settings| &settings.schema) else {
            return refusal("settings_not_declared", "the package declares no settings".to_owned(), Json::Null);
        };
        if holds_secret(values) {
            return refusal("secret_material_rejected", "a name or a value looks like a secret".to_owned(), Json::Null);
        }
        let violations = schema.violations(values);
        if let Some(first) = violations.first() {
            let details = violations
                .iter()
                .map(|found| json!({"path": found.path, "code": found.keyword, "message": found.message}));
            return refusal("settings_invalid", first.to_string(), details.collect());
        }
        let mut unknown = Vec::new();
        unknown_references(schema.json(), values, String::new(), catalog, &mut unknown);
        let first = unknown.first()?;
        refusal(
            "unknown_ref",
            format!("no visible package declares the {} at {}", first["ref"], first["path"]),
            unknown.into(),
        )
    }

    /// The `saved` values over the declared defaults; `{}` for a package without settings.
    pub fn effective_settings(&self, saved: &Json) -> Json {
        let declared = self.manifest.settings.as_ref();
        declared.map_or_else(|| json!({}), |settings| over_defaults(settings.schema.json(), saved))
    }
}

/// The `saved` values over the defaults of a schema.
pub fn over_defaults(schema: &Json, saved: &Json) -> Json {
    effective(schema, &[Some(saved)]).unwrap_or_else(|| json!({}))
}

fn holds_secret(value: &Json) -> bool {
    match value {
        Json::String(text) => secret::credential_in(text).is_some(),
        Json::Array(items) => items.iter().any(holds_secret),
        Json::Object(members) => {
            members.iter().any(|(name, value)| secret::is_secret_name(name) || holds_secret(value))
        }
        _ => false,
    }
}

/// Offline, only task types and calendars can be looked up; roles, principals and workspaces always pass.
fn unknown_references(schema: &Json, value: &Json, path: String, catalog: &Catalog, unknown: &mut Vec<Json>) {
    let mut below = |schema, token: &str, value| {
        let mut path = path.clone();
        json::push_token(&mut path, token);
        unknown_references(schema, value, path, catalog, unknown);
    };
    match (value, schema["x-ref"].as_str()) {
        (Json::Object(members), _) => {
            members.iter().for_each(|(name, value)| below(&schema["properties"][name], name, value))
        }
        (Json::Array(items), _) => {
            items.iter().enumerate().for_each(|(index, item)| below(&schema["items"], &index.to_string(), item))
        }
        (Json::String(key), Some(name @ ("taskType" | "calendar"))) => {
            let kind = if name == "calendar" { Kind::Calendar } else { Kind::TaskType };
            unknown.extend(catalog.lacks(kind, key).then(|| json!({"path": path, "ref": name})));
        }
        _ => {}
    }
}

/// The value of one field, given what each layer above it holds there, strongest first. Objects merge by field.
fn effective(schema: &Json, layers: &[Option<&Json>]) -> Option<Json> {
    let layers: Vec<_> = layers.iter().copied().chain([schema.get("default")]).flatten().collect();
    let Some(properties) = schema["properties"].as_object() else { return layers.first().map(|&value| value.clone()) };
    let members = properties.iter().filter_map(|(name, field)| {
        let inner: Vec<_> = layers.iter().map(|layer| layer.get(name)).collect();
        Some((name.clone(), effective(field, &inner)?))
    });
    let members: Object = members.collect();
    (!members.is_empty() || !layers.is_empty()).then_some(Json::Object(members))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_values_lie_over_an_objects_default_and_that_over_its_fields() {
        let limits = json!({"a": {"default": 1}, "b": {"default": 1}, "c": {"default": 1}, "d": {}});
        let schema = json!({"properties": {"limits": {"properties": limits, "default": {"a": 2, "b": 2}}, "role": {}}});
        let saved = json!({"limits": {"a": 3}, "undeclared": true});
        assert_eq!(effective(&schema, &[Some(&saved)]), Some(json!({"limits": {"a": 3, "b": 2, "c": 1}})));
    }
}
