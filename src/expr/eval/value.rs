//! Values at evaluation. Those that come from variables are views of their JSON, converted as they are read.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::rc::Rc;

use chrono::{DateTime, TimeDelta, Utc};

use super::input::{self, Shape};
use crate::expr::tree::{Literal, TypeName};
use crate::expr::types::{Field, Record, Type};
use crate::json::{Json, Object};

#[derive(Clone, Debug)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(Cow<'a, str>),
    Bytes(Cow<'a, [u8]>),
    Timestamp(DateTime<Utc>),
    Duration(TimeDelta),
    List(List<'a>),
    Map(Map<'a>),
    Record(Fields<'a>),
    Optional(Option<Rc<Value<'a>>>),
    Type(TypeName),
}

#[derive(Clone, Debug)]
pub enum List<'a> {
    View(&'a [Json], Shape<'a>),
    /// The elements and their [`Value::weight`].
    Built(Rc<[Value<'a>]>, usize),
}

#[derive(Clone, Debug)]
pub enum Map<'a> {
    View(&'a Object, Shape<'a>),
    /// The entries and their [`Value::weight`].
    Built(Rc<[(Value<'a>, Value<'a>)]>, usize),
}

/// A record: its type, and an object or null.
#[derive(Clone, Copy, Debug)]
pub struct Fields<'a> {
    pub record: &'a Record,
    pub json: &'a Json,
}

impl<'a> Value<'a> {
    pub fn literal(literal: &'a Literal) -> Self {
        match literal {
            Literal::Null => Self::Null,
            Literal::Bool(value) => Self::Bool(*value),
            Literal::Int(value) => Self::Int(*value),
            Literal::Uint(value) => Self::Uint(*value),
            Literal::Double(value) => Self::Double(*value),
            Literal::String(value) => Self::String(Cow::Borrowed(value)),
            Literal::Bytes(value) => Self::Bytes(Cow::Borrowed(value)),
        }
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::String(Cow::Owned(text.into()))
    }

    pub fn count(count: usize) -> Self {
        Self::Int(count as i64)
    }

    pub fn list(elements: impl IntoIterator<Item = Self>) -> Self {
        let elements: Rc<[Self]> = elements.into_iter().collect();
        let weight = elements.iter().map(Self::weight).sum();
        Self::List(List::Built(elements, weight))
    }

    pub fn map(entries: Vec<(Self, Self)>) -> Self {
        let weight = entries.iter().map(|(key, value)| key.weight() + value.weight()).sum();
        Self::Map(Map::Built(entries.into(), weight))
    }

    pub fn optional(content: Option<Self>) -> Self {
        Self::Optional(content.map(Rc::new))
    }

    /// Roughly the size of the value written out, with shared parts counted each time.
    pub fn weight(&self) -> usize {
        1 + match self {
            Self::String(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::List(List::Built(_, weight)) | Self::Map(Map::Built(_, weight)) => *weight,
            Self::List(list) => list.len(),
            Self::Optional(Some(content)) => content.weight(),
            _ => 0,
        }
    }

    pub fn type_name(&self) -> TypeName {
        match self {
            Self::Null => TypeName::Null,
            Self::Bool(_) => TypeName::Bool,
            Self::Int(_) => TypeName::Int,
            Self::Uint(_) => TypeName::Uint,
            Self::Double(_) => TypeName::Double,
            Self::String(_) => TypeName::String,
            Self::Bytes(_) => TypeName::Bytes,
            Self::Timestamp(_) => TypeName::Timestamp,
            Self::Duration(_) => TypeName::Duration,
            Self::List(_) => TypeName::List,
            Self::Map(_) => TypeName::Map,
            Self::Record(_) => TypeName::Record,
            Self::Optional(_) => TypeName::Optional,
            Self::Type(_) => TypeName::Type,
        }
    }

    /// The type as messages name it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Timestamp(_) => "timestamp",
            Self::Duration(_) => "duration",
            Self::Optional(_) => "optional",
            _ => self.type_name().name(),
        }
    }

    pub fn integer(&self) -> Option<i128> {
        match self {
            Self::Int(value) => Some((*value).into()),
            Self::Uint(value) => Some((*value).into()),
            _ => None,
        }
    }

    /// An integer, or a double without a fraction.
    pub fn whole(&self) -> Option<i128> {
        match self {
            Self::Double(value) => (value.fract() == 0.0).then_some(*value as i128),
            _ => self.integer(),
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Double(value) => Some(*value),
            _ => self.integer().map(|value| value as f64),
        }
    }

    pub fn is_key(&self) -> bool {
        matches!(self, Self::Bool(_) | Self::Int(_) | Self::Uint(_) | Self::String(_))
    }

    pub fn is_zero(&self) -> bool {
        match self {
            Self::Null | Self::Bool(false) => true,
            Self::String(text) => text.is_empty(),
            Self::Bytes(bytes) => bytes.is_empty(),
            Self::Timestamp(moment) => *moment == DateTime::UNIX_EPOCH,
            Self::Duration(span) => span.is_zero(),
            Self::List(list) => list.len() == 0,
            Self::Map(map) => map.entries().next().is_none(),
            Self::Record(fields) => fields.record.fields().iter().all(|field| fields.present(field).is_none()),
            _ => self.number() == Some(0.0),
        }
    }

    /// The order of two values. `None` if their types have none; `Some(None)` if one is not a number (NaN).
    pub fn order(&self, other: &Self) -> Option<Option<Ordering>> {
        Some(match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.partial_cmp(b),
            (Self::String(a), Self::String(b)) => a.partial_cmp(b),
            (Self::Bytes(a), Self::Bytes(b)) => a.partial_cmp(b),
            (Self::Timestamp(a), Self::Timestamp(b)) => a.partial_cmp(b),
            (Self::Duration(a), Self::Duration(b)) => a.partial_cmp(b),
            (Self::Double(_), _) | (_, Self::Double(_)) => self.number()?.partial_cmp(&other.number()?),
            _ => self.integer()?.partial_cmp(&other.integer()?),
        })
    }
}

/// `==` of the language: numbers by value, containers deeply, and unlike types unequal.
impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::List(a), Self::List(b)) => a.len() == b.len() && a.iter().eq(b.iter()),
            (Self::Map(a), Self::Map(b)) => {
                a.len() == b.len() && a.entries().all(|(key, value)| b.get(&key).is_some_and(|found| found == value))
            }
            (Self::Record(a), Self::Record(b)) => {
                a.record == b.record && a.record.fields().iter().all(|field| a.present(field) == b.present(field))
            }
            (Self::Optional(a), Self::Optional(b)) => a.as_deref() == b.as_deref(),
            (Self::Type(a), Self::Type(b)) => a == b,
            _ => self.order(other) == Some(Some(Ordering::Equal)),
        }
    }
}

impl<'a> List<'a> {
    pub fn len(&self) -> usize {
        match self {
            Self::View(items, _) => items.len(),
            Self::Built(items, _) => items.len(),
        }
    }

    pub fn get(&self, index: usize) -> Option<Value<'a>> {
        match self {
            Self::View(items, shape) => items.get(index).map(|item| input::read(item, *shape)),
            Self::Built(items, _) => items.get(index).cloned(),
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Value<'a>> {
        (0..self.len()).filter_map(|index| self.get(index))
    }
}

impl<'a> Map<'a> {
    pub fn len(&self) -> usize {
        self.entries().count()
    }

    pub fn member(&self, name: &str) -> Option<Value<'a>> {
        match self {
            Self::View(members, shape) => input::entry(members.get(name)?, *shape),
            Self::Built(entries, _) => entries
                .iter()
                .find(|(key, _)| matches!(key, Value::String(key) if key == name))
                .map(|(_, value)| value.clone()),
        }
    }

    pub fn get(&self, wanted: &Value<'a>) -> Option<Value<'a>> {
        match (self, wanted) {
            (_, Value::String(name)) => self.member(name),
            (Self::View(..), _) => None,
            // `1` and `1u` can both be keys; then each finds its own.
            (Self::Built(entries, _), _) => {
                let equal = entries.iter().filter(|(key, _)| key == wanted);
                equal.min_by_key(|(key, _)| key.type_name() != wanted.type_name()).map(|(_, value)| value.clone())
            }
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = (Value<'a>, Value<'a>)> {
        let (view, built) = match self {
            Self::View(members, shape) => (Some((*members, *shape)), &[][..]),
            Self::Built(entries, _) => (None, &entries[..]),
        };
        let viewed = view.into_iter().flat_map(|(members, shape)| {
            members.iter().filter_map(move |(key, json)| Some((Value::String(key.into()), input::entry(json, shape)?)))
        });
        viewed.chain(built.iter().cloned())
    }
}

impl<'a> Fields<'a> {
    /// The value of a field, or what it reads as when unset.
    pub fn get(&self, field: &'a Field) -> Value<'a> {
        input::read(&self.json[&field.name], Shape::Typed(&field.ty))
    }

    /// The value of a field for which `has` is true.
    pub fn present(&self, field: &'a Field) -> Option<Value<'a>> {
        let json = self.json.get(&field.name).filter(|json| !json.is_null())?;
        let value = input::read(json, Shape::Typed(&field.ty));
        (!(always_appears(&field.ty) && value.is_zero())).then_some(value)
    }
}

/// Whether a field of this type cannot tell zero from unset, like a protobuf field without presence.
pub fn always_appears(ty: &Type) -> bool {
    match ty {
        Type::Bool | Type::Int | Type::Double | Type::String | Type::List(_) => true,
        Type::Map(_, value) => **value != Type::Dyn,
        _ => false,
    }
}
