//! A shape as a JSON Schema (draft 2020-12), for editors and other tools.

use std::collections::BTreeMap;

use serde_json::json;

use super::{Condition, Dialect, Field, Form, MANY, Record, Shape};
use crate::json::{self, Json};

pub fn json_schema(title: &str, dialect: Dialect, shape: &Shape) -> Json {
    let mut generator = Generator { dialect, definitions: BTreeMap::new() };
    let mut schema = json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "title": title});
    extend(&mut schema, generator.shape(shape));
    schema["$defs"] = generator.definitions.into_iter().map(|(name, (_, schema))| (name, schema)).collect();
    if dialect == Dialect::Extended {
        let description = "A placeholder, filled from `examples` or `values`.";
        schema["$defs"]["Placeholder"] = json!({"description": description, "type": "string", "pattern": "<[^<> ]+>"});
    }
    schema
}

struct Generator {
    dialect: Dialect,
    definitions: BTreeMap<&'static str, (*const Record, Json)>,
}

impl Generator {
    fn shape(&mut self, shape: &Shape) -> Json {
        match *shape {
            Shape::Any => json!({}),
            Shape::Never(_) => json!({"not": {}}),
            Shape::Bool => json!({"type": "boolean"}),
            Shape::Flag(value) => json!({"const": value}),
            Shape::Words(words) => json!({"enum": words}),
            Shape::Text(text) => {
                let mut schema = sized("string", "Length", text.min, text.max);
                match text.form {
                    Form::Free | Form::Expression => {}
                    Form::Date => schema["format"] = "date".into(),
                    Form::DateTime => schema["format"] = "date-time".into(),
                    Form::Pattern(pattern) => {
                        schema["pattern"] = pattern.regex.into();
                        schema["patternErrorMessage"] = format!("Expected {}.", pattern.says).into();
                        extend(&mut schema, pattern.unless.map(|unless| json!({"not": {"pattern": unless}})).into());
                    }
                }
                schema
            }
            Shape::Number(number) => {
                let mut schema = json!({"type": if number.whole { "integer" } else { "number" }});
                let lower = if number.min_excluded { "exclusiveMinimum" } else { "minimum" };
                for (keyword, bound) in [(lower, number.min), ("maximum", number.max)] {
                    if bound.is_finite() {
                        schema[keyword] = json::number(bound);
                    }
                }
                schema
            }
            Shape::List { item, min, max, unique } => {
                let mut schema = sized("array", "Items", min, max);
                extend(&mut schema, unique.then(|| json!({"uniqueItems": true})).into());
                self.constrain(&mut schema, "items", item);
                schema
            }
            Shape::Map { key, value, min, max } => {
                let mut schema = sized("object", "Properties", min, max);
                let names = self.member(key);
                if names != json!({"type": "string"}) {
                    schema["propertyNames"] = names;
                }
                self.constrain(&mut schema, "additionalProperties", value);
                schema
            }
            Shape::Record(record) => self.reference(record()),
            Shape::Either([.., Shape::Any]) => json!({}),
            Shape::Dialects { .. } => self.shape(shape.in_dialect(self.dialect).unwrap_or(&Shape::Never(""))),
            Shape::Either(alternatives) => json!({"anyOf": self.each(alternatives)}),
            Shape::Switch(cases, otherwise) => {
                let last = self.shape(otherwise);
                cases.iter().rfold(last, |rest, (condition, shape)| {
                    let mut schema = json!({"if": test(condition), "then": self.shape(shape)});
                    if rest != json!({}) {
                        schema["else"] = rest;
                    }
                    schema
                })
            }
        }
    }

    /// A member of a list or a mapping. An editor sees an extended scenario before its placeholders are filled.
    fn member(&mut self, shape: &Shape) -> Json {
        let schema = self.shape(shape);
        if self.dialect == Dialect::Plain || schema == json!({}) || schema == json!({"type": "string"}) {
            return schema;
        }
        json!({"anyOf": [schema, {"$ref": "#/$defs/Placeholder"}]})
    }

    fn each(&mut self, shapes: &[Shape]) -> Json {
        shapes.iter().map(|shape| self.shape(shape)).collect()
    }

    fn constrain(&mut self, schema: &mut Json, keyword: &str, shape: &Shape) {
        if !matches!(shape, Shape::Any) {
            schema[keyword] = self.member(shape);
        }
    }

    fn reference(&mut self, record: &'static Record) -> Json {
        if record.name.is_empty() {
            return self.record(record);
        }
        match self.definitions.get(record.name) {
            Some((known, _)) => assert!(std::ptr::eq(*known, record), "two records are named {}", record.name),
            None => {
                self.definitions.insert(record.name, (record, Json::Null));
                let schema = self.record(record);
                self.definitions.insert(record.name, (record, schema));
            }
        }
        json!({"$ref": format!("#/$defs/{}", record.name)})
    }

    fn record(&mut self, record: &Record) -> Json {
        let mut schema = described(record.doc, json!({"type": "object"}));
        let required: Vec<_> = record.fields.iter().filter(|field| field.required).map(|field| field.key).collect();
        if !required.is_empty() {
            schema["required"] = required.into();
        }
        let dialect = self.dialect;
        let property = |field: &Field| (field.key, described(field.doc, self.member(&field.shape)));
        let annotations = record.annotations.iter().map(|key| (*key, json!({"type": "string"})));
        schema["properties"] = record.fields_in(dialect).map(property).chain(annotations).collect();
        match record.others_in(dialect) {
            Some(shape) => self.constrain(&mut schema, "additionalProperties", shape),
            None => schema["additionalProperties"] = false.into(),
        }
        if !record.one_of.is_empty() {
            schema["oneOf"] = record.choices_in(dialect).map(|key| json!({"required": [key]})).collect();
        }
        if !record.also.is_empty() {
            schema["allOf"] = self.each(record.also);
        }
        schema
    }
}

fn test(condition: &Condition) -> Json {
    let at = |path: &[&str], leaf| {
        path.iter().rfold(leaf, |inner, key| json!({"type": "object", "required": [key], "properties": {*key: inner}}))
    };
    match *condition {
        Condition::Has(key) => json!({"type": "object", "required": [key]}),
        Condition::Is(path, values) => at(path, json!({"enum": values})),
        Condition::Lists(key, value) => at(&[key], json!({"type": "array", "contains": {"const": value}})),
        Condition::Mentions(path, part) => at(path, json!({"type": "string", "pattern": regex_lite::escape(part)})),
        Condition::Not(condition) => json!({"not": test(condition)}),
    }
}

fn sized(type_: &str, unit: &str, min: usize, max: usize) -> Json {
    let mut schema = json!({"type": type_});
    for (bound, value, stated) in [("min", min, min > 0), ("max", max, max != MANY)] {
        if stated {
            schema[format!("{bound}{unit}")] = value.into();
        }
    }
    schema
}

fn described(doc: &str, schema: Json) -> Json {
    let mut result = if doc.is_empty() { json!({}) } else { json!({"description": doc.trim()}) };
    extend(&mut result, schema);
    result
}

fn extend(schema: &mut Json, more: Json) {
    if let (Json::Object(schema), Json::Object(more)) = (schema, more) {
        schema.extend(more);
    }
}
