//! JSON as typed values: what fits a type, and what it reads as.

use std::borrow::Cow;
use std::sync::LazyLock;

use chrono::{DateTime, TimeDelta};

use super::times;
use super::value::{Fields, List, Map, Value};
use crate::expr::types::{Record, Type};
use crate::json::{Json, Object};

/// How a piece of JSON is read.
#[derive(Clone, Copy, Debug)]
pub enum Shape<'a> {
    /// By a type. The platform holds a record as a protobuf message, so under `dyn` every number is a double.
    Typed(&'a Type),
    /// As it is, with integers kept: everything in a variable that is not a record.
    Raw,
}

pub static EMPTY: LazyLock<Json> = LazyLock::new(|| Json::Object(Object::new()));

pub fn variable<'a>(json: &'a Json, ty: &'a Type) -> Value<'a> {
    read(json, if matches!(ty, Type::Dyn | Type::Map(..)) { Shape::Raw } else { Shape::Typed(ty) })
}

/// Reads JSON that [`misfit`] accepted. Null is the type's unset value.
pub fn read<'a>(json: &'a Json, shape: Shape<'a>) -> Value<'a> {
    let ty = match shape {
        Shape::Raw | Shape::Typed(Type::Dyn) => return untyped(json, shape),
        Shape::Typed(ty) => ty,
    };
    match ty {
        Type::Record(record) => Value::Record(Fields { record, json }),
        Type::List(element) => {
            Value::List(List::View(json.as_array().map_or(&[], Vec::as_slice), Shape::Typed(element)))
        }
        Type::Map(_, value) => match json {
            Json::Object(members) => Value::Map(Map::View(members, Shape::Typed(value))),
            _ => Value::map(Vec::new()),
        },
        _ => scalar(json, ty).unwrap_or(match ty {
            Type::Bool => Value::Bool(false),
            Type::Int => Value::Int(0),
            Type::Double => Value::Double(0.0),
            Type::String => Value::String(Cow::Borrowed("")),
            Type::Timestamp => Value::Timestamp(DateTime::UNIX_EPOCH),
            Type::Duration => Value::Duration(TimeDelta::zero()),
            _ => Value::Null,
        }),
    }
}

/// Reads the value of a map. In a map of records a null entry does not exist.
pub fn entry<'a>(json: &'a Json, shape: Shape<'a>) -> Option<Value<'a>> {
    (!(json.is_null() && matches!(shape, Shape::Typed(Type::Record(_))))).then(|| read(json, shape))
}

fn untyped<'a>(json: &'a Json, shape: Shape<'a>) -> Value<'a> {
    match json {
        Json::Null => Value::Null,
        Json::Bool(value) => Value::Bool(*value),
        Json::Number(number) => match (shape, number.as_i64()) {
            (Shape::Raw, Some(value)) => Value::Int(value),
            _ => Value::Double(number.as_f64().unwrap_or_default()),
        },
        Json::String(text) => Value::String(text.into()),
        Json::Array(items) => Value::List(List::View(items, shape)),
        Json::Object(members) => Value::Map(Map::View(members, shape)),
    }
}

/// The conversions are protobuf's, which take numbers from strings and booleans too.
fn scalar<'a>(json: &'a Json, ty: &Type) -> Option<Value<'a>> {
    let whole = |value: f64| Value::Double(value).whole().and_then(|value| i64::try_from(value).ok());
    match (ty.non_null(), json) {
        (Type::Bool, Json::Bool(value)) => Some(Value::Bool(*value)),
        (Type::String, Json::String(text)) => Some(Value::String(text.into())),
        (Type::Int, Json::Number(number)) => number.as_i64().or_else(|| whole(number.as_f64()?)).map(Value::Int),
        (Type::Int, Json::String(text)) => text.parse().ok().or_else(|| whole(text.parse().ok()?)).map(Value::Int),
        (Type::Double, Json::Number(number)) => number.as_f64().map(Value::Double),
        (Type::Double, Json::Bool(value)) => Some(Value::Double(u8::from(*value).into())),
        (Type::Double, Json::String(text)) => text.trim().parse().ok().filter(|_| text != "nan").map(Value::Double),
        (Type::Timestamp, Json::String(text)) => times::stored_timestamp(text).map(Value::Timestamp),
        (Type::Duration, Json::String(text)) => times::stored_duration(text).map(Value::Duration),
        _ => None,
    }
}

/// A value that does not fit its type.
pub struct Misfit<'a> {
    /// The path from the value that was examined.
    pub path: String,
    pub json: &'a Json,
    pub ty: &'a Type,
}

impl Misfit<'_> {
    fn under(mut self, step: std::fmt::Arguments) -> Self {
        self.path.insert_str(0, &step.to_string());
        self
    }
}

/// The first part of `json` that does not fit `ty`. Allocates only if there is one.
pub fn misfit<'a>(json: &'a Json, ty: &'a Type) -> Option<Misfit<'a>> {
    match (ty, json) {
        (Type::Dyn, _) => None,
        (Type::Record(record), Json::Object(members)) => {
            members.iter().find_map(|(name, json)| member_misfit(record, name, json))
        }
        (Type::Map(_, inner), Json::Object(_)) | (Type::List(inner), Json::Array(_)) if **inner == Type::Dyn => None,
        (Type::Map(_, value), Json::Object(members)) => {
            members.iter().find_map(|(name, json)| member(name, json, value))
        }
        (Type::List(element), Json::Array(items)) => (items.iter().enumerate())
            .find_map(|(index, item)| misfit(item, element).map(|found| found.under(format_args!("[{index}]")))),
        _ => scalar(json, ty).is_none().then(|| Misfit { path: String::new(), json, ty }),
    }
}

/// A member that the record does not declare is never converted.
pub fn member_misfit<'a>(record: &'a Record, name: &str, json: &'a Json) -> Option<Misfit<'a>> {
    member(name, json, &record.field(name)?.ty)
}

fn member<'a>(name: &str, json: &'a Json, ty: &'a Type) -> Option<Misfit<'a>> {
    if json.is_null() { None } else { misfit(json, ty).map(|found| found.under(format_args!(".{name}"))) }
}
