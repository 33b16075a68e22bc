//! The JSON Schemas that our verdicts are compared with, and the exceptions that `docs/schemas.md` explains.
//!
//! 1. A final `$` in a pattern also matches before a last line break: [`with_pythons_dollar`].
//! 2. A manifest may have `locales` and `defaultLocale`: [`with_locales`].
//! 3. `View` and `Component` are kinds of object, whose `spec` has a published schema of its own: [`Oracle::admits`].

use std::fs;

use jsonschema::Validator;
use package_sdk::json::Json;
use serde_json::json;

use super::sites::Seed;
use crate::support::project;

pub struct Oracle {
    pub name: &'static str,
    /// The documents that the validators were built from.
    pub schemas: Vec<Json>,
    object: Validator,
    scenario: Validator,
    /// Views and components, where `object` does not cover them.
    screens: Option<[Validator; 2]>,
}

fn validator(schema: &Json) -> Validator {
    jsonschema::draft202012::options().should_validate_formats(true).build(&with_pythons_dollar(schema)).unwrap()
}

fn with_pythons_dollar(schema: &Json) -> Json {
    let member = |(keyword, value): (&String, &Json)| match value.as_str().and_then(|text| text.strip_suffix('$')) {
        Some(start) if keyword == "pattern" => (keyword.clone(), json!(format!("{start}\\n?$"))),
        _ => (keyword.clone(), with_pythons_dollar(value)),
    };
    match schema {
        Json::Object(members) => members.iter().map(member).collect(),
        Json::Array(items) => items.iter().map(with_pythons_dollar).collect(),
        _ => schema.clone(),
    }
}

fn with_locales(mut schema: Json) -> Json {
    for key in ["locales", "defaultLocale"] {
        let field = &mut schema["$defs"]["packageSpec"]["properties"][key];
        assert!(field.is_null(), "`{key}` is no longer an exception");
        *field = json!({});
    }
    schema
}

impl Oracle {
    pub fn generated() -> Self {
        let [(_, object), (_, test), ..] = package_sdk::model::schemas();
        let (scenario, screens) = (validator(&test), None);
        Self { name: "generated", object: validator(&object), scenario, screens, schemas: vec![object, test] }
    }

    /// The platform's own schemas, if there is a copy beside the project or where `PUBLISHED_SCHEMAS` points.
    pub fn published() -> Option<Self> {
        let beside = || Some(project().join("../shared/spec/schema")).filter(|folder| folder.is_dir());
        let folder = std::env::var_os("PUBLISHED_SCHEMAS").map(Into::into).or_else(beside)?;
        let [object, test, view, mut pack] = ["object", "test", "view", "knowledge-pack"].map(|name| -> Json {
            serde_json::from_slice(&fs::read(folder.join(format!("{name}.schema.json"))).unwrap()).unwrap()
        });
        let mut object = with_locales(object);
        pack["$id"] = "knowledge-pack.schema.json".into();
        object["$defs"]["knowledge-pack"] = pack;
        let screens = ["viewSpec", "componentSpec"].map(|name| {
            validator(&json!({"$defs": view["$defs"], "properties": {"spec": {"$ref": format!("#/$defs/{name}")}}}))
        });
        let (scenario, screens) = (validator(&test), Some(screens));
        Some(Self {
            name: "published",
            object: validator(&object),
            scenario,
            screens,
            schemas: vec![object, test, view],
        })
    }

    /// `None` where the oracle says nothing: the envelope of a screen has no published schema.
    pub fn admits(&self, seed: &Seed, file: &Json, pointer: &str) -> Option<bool> {
        let validator = match (seed.document.root().get("kind").text(), &self.screens) {
            _ if seed.is_scenario() => &self.scenario,
            ("View" | "Component", Some(_)) if !pointer.starts_with("/spec") => return None,
            ("View", Some([view, _])) => view,
            ("Component", Some([_, component])) => component,
            _ => &self.object,
        };
        Some(validator.is_valid(file))
    }
}
