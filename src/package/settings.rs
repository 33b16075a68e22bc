//! The values that expressions read as `settings`.

use super::Package;
use crate::json::{Json, Object};

impl Package {
    /// The `saved` values over the declared defaults; `{}` for a package without settings.
    pub fn effective_settings(&self, saved: &Json) -> Json {
        let declared = self.manifest.settings.as_ref();
        declared
            .and_then(|settings| effective(settings.schema.json(), &[Some(saved)]))
            .unwrap_or(Json::Object(Object::new()))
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
    use serde_json::json;

    use super::*;

    #[test]
    fn saved_values_lie_over_an_objects_default_and_that_over_its_fields() {
        let limits = json!({"a": {"default": 1}, "b": {"default": 1}, "c": {"default": 1}, "d": {}});
        let schema = json!({"properties": {"limits": {"properties": limits, "default": {"a": 2, "b": 2}}, "role": {}}});
        let saved = json!({"limits": {"a": 3}, "undeclared": true});
        assert_eq!(effective(&schema, &[Some(&saved)]), Some(json!({"limits": {"a": 3, "b": 2, "c": 1}})));
    }
}
