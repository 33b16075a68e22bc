//! What a JSON Schema says for certain about a value. Compiling a validator would cost more than all lints together.

use crate::finding::Finding;
use crate::json::{self, Json};
use crate::yaml::Node;

/// Keywords through which a schema may declare or require more than its `properties` and `required` show.
const INDIRECT: [&str; 10] = [
    "$ref",
    "$dynamicRef",
    "allOf",
    "anyOf",
    "oneOf",
    "if",
    "dependentRequired",
    "dependentSchemas",
    "patternProperties",
    "minProperties",
];

#[derive(Clone, Copy)]
pub struct Known<'a> {
    pub schema: &'a Json,
    /// Where it is written; `None` for what the platform defines.
    pub node: Option<Node<'a>>,
}

impl<'a> Known<'a> {
    pub fn written(schema: &'a Json, node: Node<'a>) -> Self {
        Self { schema, node: Some(node) }
    }

    pub fn built_in(schema: &'a Json) -> Self {
        Self { schema, node: None }
    }

    fn below(self, key: &str) -> Option<Self> {
        Some(Self { schema: self.schema.get(key)?, node: self.node.map(|node| node.get(key)) })
    }

    pub fn property(self, name: &str) -> Option<Self> {
        self.below("properties")?.below(name)
    }

    /// Follows a dotted path.
    pub fn at(self, path: &str) -> Option<Self> {
        path.split('.').try_fold(self, Self::property)
    }

    pub fn item(self) -> Option<Self> {
        self.below("items").filter(|_| self.schema.get("prefixItems").is_none())
    }

    pub fn names(self) -> impl Iterator<Item = &'a str> {
        self.schema["properties"].as_object().into_iter().flat_map(|properties| properties.keys()).map(String::as_str)
    }

    pub fn required(self) -> impl Iterator<Item = &'a str> {
        self.schema["required"].as_array().into_iter().flatten().filter_map(Json::as_str)
    }

    pub fn requires(self, name: &str) -> bool {
        self.required().any(|required| required == name)
    }

    pub fn is_direct(self) -> bool {
        self.schema.as_object().is_some_and(|schema| schema.keys().all(|key| !INDIRECT.contains(&key.as_str())))
    }

    /// Whether the schema lists its fields, and this is none of them. As on the platform, a list is taken to be
    /// complete unless the schema says that there are more.
    pub fn lacks(self, name: &str) -> bool {
        let allows_more = |keyword| self.schema.get(keyword).is_some_and(|more| *more != false);
        self.property(name).is_none()
            && self.names().next().is_some()
            && self.is_direct()
            && !self.requires(name)
            && !allows_more("additionalProperties")
            && !allows_more("unevaluatedProperties")
    }

    /// The values of `enum` or `const`.
    pub fn choices(self) -> Option<&'a [Json]> {
        self.schema.get("const").map(std::slice::from_ref).or(self.schema["enum"].as_array().map(Vec::as_slice))
    }

    /// The keyword among `enum`, `const` and the bounds that excludes `value`, if one does.
    pub fn excludes(self, value: &Json) -> Option<&'static str> {
        if self.choices().is_some_and(|choices| !choices.iter().any(|choice| json::equal(choice, value))) {
            return Some(if self.schema.get("const").is_some() { "const" } else { "enum" });
        }
        let (number, length) = (value.as_f64(), value.as_str().map(|text| text.chars().count() as f64));
        let breaks = |keyword, measure: Option<f64>, beyond: fn(&f64, &f64) -> bool| {
            beyond(&measure?, &self.schema.get(keyword)?.as_f64()?).then_some(keyword)
        };
        breaks("minimum", number, f64::lt)
            .or_else(|| breaks("exclusiveMinimum", number, f64::le))
            .or_else(|| breaks("maximum", number, f64::gt))
            .or_else(|| breaks("exclusiveMaximum", number, f64::ge))
            .or_else(|| breaks("minLength", length, f64::lt))
            .or_else(|| breaks("maxLength", length, f64::gt))
    }

    /// Points `finding` at a keyword of this schema, or else at the schema, if an author wrote it.
    pub fn cite(self, finding: Finding, keyword: &str, note: impl Into<String>) -> Finding {
        match self.node.and_then(|node| node.get(keyword).present().or(node.present())) {
            Some(node) => finding.related(node.focus(), note),
            None => finding,
        }
    }
}

/// A value as a message shows it.
pub fn shown(value: &Json) -> String {
    match value.as_str() {
        Some("") => "an empty text".to_owned(),
        Some(text) => format!("`{text}`"),
        None => format!("`{value}`"),
    }
}
