//! A part of a JSON Schema, read for what it tells about making a value.

use std::sync::Arc;

use serde_json::json;

use super::flow::Key;
use crate::json::{Json, Schema, type_names};

/// How many `$ref`s and combinators deep a schema is read.
const INDIRECTIONS: usize = 6;

#[derive(Clone, Debug)]
pub struct Facet {
    root: Arc<Json>,
    /// Of the part, in the root.
    pointer: String,
    /// Whether it is the schema of the data, which says what is valid where a source has no schema of its own.
    pub is_binding: bool,
}

impl Facet {
    pub fn of(schema: &Json) -> Self {
        Self { root: Arc::new(schema.clone()), pointer: String::new(), is_binding: false }
    }

    pub fn binding(schema: &Json) -> Self {
        Self { is_binding: true, ..Self::of(schema) }
    }

    fn json(&self) -> &Json {
        self.root.pointer(&self.pointer).unwrap_or(&Json::Null)
    }

    fn below(&self, tokens: &[&str]) -> Option<Self> {
        let mut pointer = self.pointer.clone();
        tokens.iter().for_each(|token| crate::json::push_token(&mut pointer, token));
        self.root.pointer(&pointer).map(|_| Self { pointer, ..self.clone() })
    }

    /// This schema and those that it brings in, alternatives included.
    fn layers(&self) -> Vec<Self> {
        let (mut layers, mut done) = (vec![self.clone()], 0);
        for _ in 0..INDIRECTIONS {
            let fresh = layers[done..].to_vec();
            done = layers.len();
            for layer in fresh {
                let target = layer.json()["$ref"].as_str().and_then(|target| target.strip_prefix('#'));
                let target = target.map(|pointer| Self { pointer: pointer.to_owned(), ..self.clone() });
                let members = ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|list| {
                    (0..).map_while(|index: usize| layer.below(&[list, &index.to_string()])).collect::<Vec<_>>()
                });
                for inner in target.into_iter().chain(members) {
                    if layers.iter().all(|known| known.pointer != inner.pointer) {
                        layers.push(inner);
                    }
                }
            }
        }
        layers
    }

    /// The values of a keyword in all layers.
    pub fn keyword(&self, name: &str) -> Vec<Json> {
        self.layers().iter().filter_map(|layer| layer.json().get(name).cloned()).collect()
    }

    /// The members of the lists under a keyword.
    pub fn listed(&self, name: &str) -> Vec<Json> {
        self.keyword(name).iter().filter_map(Json::as_array).flatten().cloned().collect()
    }

    pub fn types(&self) -> Vec<String> {
        self.layers().iter().flat_map(|layer| type_names(layer.json()).map(str::to_owned).collect::<Vec<_>>()).collect()
    }

    pub fn properties(&self) -> Vec<String> {
        self.keyword("properties").iter().filter_map(Json::as_object).flat_map(|all| all.keys().cloned()).collect()
    }

    pub fn part(&self, key: &Key) -> Option<Self> {
        let layers = self.layers();
        let first = |tokens: &[&str]| {
            layers.iter().find_map(|layer| layer.below(tokens)).filter(|part| part.json().is_object())
        };
        match key {
            Key::Field(name) => first(&["properties", name]).or_else(|| first(&["additionalProperties"])),
            Key::Item => first(&["items"]),
            Key::Name | Key::Size => None,
        }
    }

    /// This part as a schema of its own.
    pub fn schema(&self) -> Schema {
        let mut alone = json!({"allOf": [self.json()]});
        for shelf in ["$defs", "definitions"] {
            self.root.get(shelf).into_iter().for_each(|definitions| alone[shelf] = definitions.clone());
        }
        Schema::new(Arc::new(if self.json().is_object() { alone } else { Json::Null }))
    }
}
