//! What an evaluation gives: an owned value in stored form, or an error.

use std::fmt;
use std::ops::Range;

use chrono::TimeDelta;

use super::value::{Value, always_appears};
use super::{Supply, times};
use crate::expr::{Expr, Node, NodeId};
use crate::json::{self, Json, Object};
use crate::time::Instant;

/// In the units of [`json::weight`].
const MAX_STORED: usize = 32 << 20;
const MAX_DEPTH: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct Evaluated {
    /// Whether a `cal.*` call touched a provisional year.
    pub provisional: bool,
    value: Stored,
}

/// JSON, or one of the types that JSON would lose.
#[derive(Clone, Debug, PartialEq)]
enum Stored {
    Json(Json),
    Double(f64),
    Timestamp(Instant),
    Duration(TimeDelta),
}

impl Evaluated {
    pub(super) fn new(value: &Value, provisional: bool, supply: &dyn Supply) -> Result<Self, String> {
        let mut weight = 0;
        let value = Stored::new(value, 0, &mut weight);
        supply.spend(weight);
        Ok(Self { provisional, value: value? })
    }

    /// The stored form.
    pub fn into_json(self) -> Json {
        self.value.into_json()
    }

    /// The value if it is a timestamp. A string that holds one is not.
    pub fn as_timestamp(&self) -> Option<Instant> {
        if let Stored::Timestamp(moment) = self.value { Some(moment) } else { None }
    }

    /// The value if it is a duration. A string that holds one is not.
    pub fn as_duration(&self) -> Option<TimeDelta> {
        if let Stored::Duration(span) = self.value { Some(span) } else { None }
    }

    pub fn is_true(&self) -> bool {
        matches!(self.value, Stored::Json(Json::Bool(true)))
    }

    /// The value where a text is wanted. The platform prints it as Python does: `None`, `True`, `2.0`.
    pub fn into_text(self) -> String {
        match self.value {
            Stored::Double(value) => json::double_text(value),
            other => json::text(other.into_json()),
        }
    }
}

impl Stored {
    /// A value may be a view of the data, which is as small as any until it is copied here.
    fn new(value: &Value, depth: usize, weight: &mut usize) -> Result<Self, String> {
        *weight += json::VALUE_WEIGHT + if let Value::String(text) = value { text.len() } else { 0 };
        if *weight > MAX_STORED {
            return Err("the value is too large".to_owned());
        } else if depth > MAX_DEPTH {
            return Err(format!("the value nests more than {MAX_DEPTH} levels deep"));
        }
        let mut json = |value: Value| Self::new(&value, depth + 1, weight).map(Self::into_json);
        Ok(Self::Json(match value {
            Value::Double(number) if number.is_finite() => return Ok(Self::Double(*number)),
            Value::Timestamp(moment) => {
                return Instant::new(*moment).map(Self::Timestamp).ok_or_else(|| times::OUT_OF_RANGE.to_owned());
            }
            Value::Duration(span) => return Ok(Self::Duration(times::cut_to_micros(*span))),
            Value::Null => Json::Null,
            Value::Bool(value) => (*value).into(),
            Value::Int(value) => (*value).into(),
            Value::Uint(value) => (*value).into(),
            Value::String(value) => value.as_ref().into(),
            Value::List(list) => list.iter().map(json).collect::<Result<_, _>>()?,
            Value::Map(map) => {
                let entries = map.entries().map(|(key, value)| Ok((json::text(json(key)?), json(value)?)));
                entries.collect::<Result<Object, String>>()?.into()
            }
            Value::Record(fields) => {
                let set = fields.record.fields().iter().filter_map(|field| {
                    let value = if always_appears(&field.ty) { fields.get(field) } else { fields.present(field)? };
                    Some(json(value).map(|json| (field.name.clone(), json)))
                });
                set.collect::<Result<Object, _>>()?.into()
            }
            Value::Double(_) => return Err("the result is not a finite number".to_owned()),
            Value::Bytes(_) | Value::Optional(_) | Value::Type(_) => {
                return Err(format!("a value of type `{}` cannot be stored", value.kind()));
            }
        }))
    }

    fn into_json(self) -> Json {
        match self {
            Self::Json(json) => json,
            Self::Double(value) => json::number(value),
            Self::Timestamp(moment) => moment.to_string().into(),
            Self::Duration(span) => times::stored_duration_text(span).into(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct EvalError {
    pub message: String,
    /// The path of the field that was unset or missing, when that is the cause.
    pub unset: Option<String>,
    too_costly: bool,
    expr: Expr,
    pub(super) node: NodeId,
}

impl EvalError {
    pub(super) fn new(node: Node, message: String) -> Self {
        Self { message, unset: None, too_costly: false, expr: node.expr.clone(), node: node.id }
    }

    pub(super) fn too_costly(expr: &Expr, cost: u64, limit: u64) -> Self {
        let message = format!("with this data the estimated cost is {cost}, over the limit of {limit}");
        Self { too_costly: true, ..Self::new(expr.root(), message) }
    }

    pub(super) fn caused_by_unset(self, node: Node) -> Self {
        Self { unset: node.path().map(|read| read.path), ..self }
    }

    /// The type of the error that the process sees.
    pub fn code(&self) -> &'static str {
        if self.too_costly { "expression_cost_exceeded" } else { "expression_error" }
    }

    /// The bytes of the sub-expression that failed, in the expression's text.
    pub fn range(&self) -> Range<usize> {
        self.expr.node(self.node).range()
    }

    pub fn expr(&self) -> &Expr {
        &self.expr
    }
}

impl fmt::Display for EvalError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for EvalError {}
