//! Types from JSON Schemas.

use std::fmt;
use std::sync::Arc;

use super::types::{Field, Record, Scalar, Type};
use crate::json::{self, Json, Object};

const RESERVED: [&str; 21] = [
    "as",
    "break",
    "const",
    "continue",
    "else",
    "false",
    "for",
    "function",
    "if",
    "import",
    "in",
    "let",
    "loop",
    "package",
    "namespace",
    "null",
    "return",
    "true",
    "var",
    "void",
    "while",
];

/// Whether a property of this name can be a field of a record. One that cannot leaves its whole object untyped.
pub fn is_field_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !RESERVED.contains(&name)
}

/// A schema from which the platform cannot build types.
#[derive(Clone, Debug, PartialEq)]
pub struct SchemaError {
    /// The JSON pointer of the keyword at fault, within the schema.
    pub pointer: String,
    pub message: &'static str,
}

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}` {}", self.pointer, self.message)
    }
}

impl std::error::Error for SchemaError {}

impl Type {
    /// The type of a whole variable: a record, the open object or `dyn`. Each call makes new record types, so call it
    /// once for each place that the schema describes.
    pub fn from_schema(schema: &Json) -> Result<Type, SchemaError> {
        Builder { honour_required: true }.variable(schema)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Scalar(Scalar),
    Array,
    Object,
}

fn kind(schema: &Json) -> Option<Kind> {
    let name = match schema.get("type") {
        Some(Json::String(name)) => name,
        Some(Json::Array(names)) => {
            let mut named = names.iter().filter(|name| *name != "null");
            named.next().filter(|_| named.next().is_none())?.as_str()?
        }
        _ if enumerates_strings(schema) => "string",
        _ => schema.get("properties").map(|_| "object")?,
    };
    match name {
        "boolean" => Some(Kind::Scalar(Scalar::Bool)),
        "integer" => Some(Kind::Scalar(Scalar::Int)),
        "number" => Some(Kind::Scalar(Scalar::Double)),
        "string" => Some(Kind::Scalar(Scalar::String)),
        "array" => Some(Kind::Array),
        "object" => Some(Kind::Object),
        _ => None,
    }
}

fn enumerates_strings(schema: &Json) -> bool {
    schema["enum"].as_array().is_some_and(|values| {
        values.iter().any(Json::is_string) && values.iter().all(|value| value.is_string() || value.is_null())
    })
}

fn time_format(schema: &Json) -> Option<Type> {
    match (kind(schema)?, schema["format"].as_str()?) {
        (Kind::Scalar(Scalar::String), "date-time") => Some(Type::Timestamp),
        (Kind::Scalar(Scalar::String), "duration") => Some(Type::Duration),
        _ => None,
    }
}

/// The properties of a schema, if they can be the fields of a record.
fn usable_properties(schema: &Json) -> Option<&Object> {
    schema["properties"].as_object().filter(|all| !all.is_empty() && all.keys().all(|name| is_field_name(name)))
}

pub(super) struct Builder {
    pub honour_required: bool,
}

impl Builder {
    pub fn variable(&self, schema: &Json) -> Result<Type, SchemaError> {
        if kind(schema) == Some(Kind::Object) { self.object(schema, "") } else { Ok(Type::Dyn) }
    }

    fn object(&self, schema: &Json, pointer: &str) -> Result<Type, SchemaError> {
        let Some(properties) = usable_properties(schema) else { return Ok(Type::object()) };
        let required = self.required(schema, pointer)?;
        let fields = properties
            .iter()
            .map(|(name, property)| self.field(name, property, required.iter().any(|listed| listed == name), pointer));
        Ok(Type::Record(Arc::new(Record::new(fields.collect::<Result<_, _>>()?, Some(pointer.to_owned())))))
    }

    /// The platform makes a set of whatever `required` holds, so it refuses only what no set can be made of.
    fn required<'a>(&self, schema: &'a Json, pointer: &str) -> Result<&'a [Json], SchemaError> {
        let names = match &schema["required"] {
            _ if !self.honour_required => Some(&[][..]),
            Json::Array(names) => names.iter().all(|name| !name.is_array() && !name.is_object()).then_some(&names[..]),
            Json::Bool(true) => None,
            Json::Number(number) if number.as_f64() != Some(0.0) => None,
            _ => Some(&[][..]),
        };
        names.ok_or_else(|| SchemaError { pointer: format!("{pointer}/required"), message: "must be a list of names" })
    }

    fn field(&self, name: &str, schema: &Json, required: bool, parent: &str) -> Result<Field, SchemaError> {
        let pointer = |below: &str| {
            let mut pointer = format!("{parent}/properties");
            json::push_token(&mut pointer, name);
            pointer + below
        };
        let nullable = schema["type"].as_array().is_some_and(|names| names.iter().any(|name| name == "null"));
        let values = &schema["additionalProperties"];
        let ty = match kind(schema) {
            // The platform looks at `required` before `format`, so a required date-time is a plain string.
            Some(Kind::Scalar(scalar)) if required && !nullable => {
                return Ok(Field { ignored_format: time_format(schema), ..Field::new(name, scalar.plain().clone()) });
            }
            Some(Kind::Scalar(scalar)) => time_format(schema).unwrap_or(Type::Nullable(scalar)),
            Some(Kind::Array) => Type::list(self.element(&schema["items"], &pointer("/items"))?),
            Some(Kind::Object) if schema.get("properties").is_none() && usable_properties(values).is_some() => {
                Type::map(Type::String, self.object(values, &pointer("/additionalProperties"))?)
            }
            Some(Kind::Object) => self.object(schema, &pointer(""))?,
            None => Type::Dyn,
        };
        Ok(Field::new(name, ty))
    }

    fn element(&self, schema: &Json, pointer: &str) -> Result<Type, SchemaError> {
        match kind(schema) {
            Some(Kind::Scalar(scalar)) => Ok(time_format(schema).unwrap_or_else(|| scalar.plain().clone())),
            Some(Kind::Object) => self.object(schema, pointer),
            Some(Kind::Array) | None => Ok(Type::Dyn),
        }
    }
}
