//! One condition of a row.

use std::cmp::Ordering;
use std::ops::{Bound, RangeBounds};

use super::Value;
use crate::json::Json;
use crate::model::process::InputType;

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Any,
    /// In ascending order.
    OneOf(Vec<Value>),
    Range(Bound<f64>, Bound<f64>),
}

impl Cell {
    /// Reads a cell, or says why it is invalid.
    pub fn parse(kind: InputType, cell: &Json) -> Result<Self, String> {
        let refused = |text: &str| match kind {
            InputType::Boolean => format!("`{text}` is neither `true` nor `false`"),
            InputType::Date => format!("`{text}` is not a date such as `2026-03-09`"),
            InputType::Timestamp => format!("`{text}` is not a time with an offset, such as `2026-03-09T10:00:00Z`"),
            InputType::Number | InputType::String => format!("`{text}` is not a number"),
        };
        let Some(text) = cell.as_str().map(str::trim) else {
            return Value::convert(kind, cell)
                .map(|value| Self::OneOf(vec![value]))
                .ok_or_else(|| refused(&cell.to_string()));
        };
        let value = |text: &str| Value::parse(kind, text).ok_or_else(|| refused(text.trim()));
        match (kind, range_ends(text)) {
            _ if text.is_empty() || text == "-" => Ok(Self::Any),
            (InputType::Boolean, _) => Ok(Self::OneOf(vec![value(text)?])),
            (InputType::String, _) | (_, None) => {
                text.split(',').map(value).collect::<Result<_, _>>().map(Self::one_of)
            }
            (_, Some((low, high))) => {
                // Whole days have neighbours, so an excluded date is the included one next to it.
                let end = |end: Bound<&str>, inward: f64| match end {
                    Bound::Unbounded => Ok(Bound::Unbounded),
                    Bound::Included(text) | Bound::Excluded(text) => match (value(text)?, end) {
                        (Value::Point(day), Bound::Excluded(_)) if kind == InputType::Date => {
                            Ok(Bound::Included(day + inward))
                        }
                        (Value::Point(point), _) => Ok(end.map(|_| point)),
                        _ => Err(refused(text)),
                    },
                };
                let (low, high) = (end(low, 1.0)?, end(high, -1.0)?);
                if spans(low, high) {
                    Ok(Self::Range(low, high))
                } else {
                    Err(format!("the range `{text}` holds no value"))
                }
            }
        }
    }

    fn one_of(mut values: Vec<Value>) -> Self {
        values.sort_by(order);
        Self::OneOf(values)
    }

    /// `None` is null or a value of another type, which only "any" matches.
    pub fn matches(&self, value: Option<&Value>) -> bool {
        match (self, value) {
            (Self::Any, _) => true,
            (Self::OneOf(values), Some(value)) => values.binary_search_by(|own| order(own, value)).is_ok(),
            (Self::Range(low, high), Some(Value::Point(point))) => (*low, *high).contains(point),
            _ => false,
        }
    }

    /// Whether some value matches both.
    pub fn meets(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Any, _) | (_, Self::Any) => true,
            (Self::OneOf(values), Self::OneOf(others)) => {
                let (mut values, mut others) = (&values[..], &others[..]);
                while let (Some(first), false) = (others.first(), values.is_empty()) {
                    let rest = &values[values.partition_point(|value| value < first)..];
                    if rest.first() == Some(first) {
                        return true;
                    }
                    (values, others) = (others, rest);
                }
                false
            }
            (Self::OneOf(values), cell) | (cell, Self::OneOf(values)) => {
                values.iter().any(|value| cell.matches(Some(value)))
            }
            (Self::Range(low, high), Self::Range(other_low, other_high)) => {
                spans(*low, *other_high) && spans(*other_low, *high)
            }
        }
    }

    /// The values that the cell names, as members or as ends.
    pub fn named(&self) -> Vec<Value> {
        match self {
            Self::Any => Vec::new(),
            Self::OneOf(values) => values.clone(),
            Self::Range(low, high) => ([low, high].into_iter())
                .filter_map(|end| match end {
                    Bound::Included(point) | Bound::Excluded(point) => Some(Value::Point(*point)),
                    Bound::Unbounded => None,
                })
                .collect(),
        }
    }
}

/// No value of a cell is NaN.
pub(super) fn order(a: &Value, b: &Value) -> Ordering {
    a.partial_cmp(b).unwrap_or(Ordering::Equal)
}

/// Whether anything lies between a lower and an upper end.
fn spans(low: Bound<f64>, high: Bound<f64>) -> bool {
    match (low, high) {
        (Bound::Unbounded, _) | (_, Bound::Unbounded) => true,
        (Bound::Included(low), Bound::Included(high)) => low <= high,
        (Bound::Included(low) | Bound::Excluded(low), Bound::Included(high) | Bound::Excluded(high)) => low < high,
    }
}

/// The ends of a range such as `[1..5)`, or of a comparison such as `>=10`.
fn range_ends(text: &str) -> Option<(Bound<&str>, Bound<&str>)> {
    let bound = |end, included| if included { Bound::Included(end) } else { Bound::Excluded(end) };
    if let Some(rest) = text.strip_prefix(['<', '>']) {
        let end = bound(rest.strip_prefix('=').unwrap_or(rest), rest.starts_with('='));
        return Some(if text.starts_with('<') { (Bound::Unbounded, end) } else { (end, Bound::Unbounded) });
    }
    let (low, high) = text.strip_prefix(['[', '(', ']'])?.strip_suffix([']', ')', '['])?.split_once("..")?;
    let end = |end, included| if str::trim(end).is_empty() { Bound::Unbounded } else { bound(end, included) };
    Some((end(low, text.starts_with('[')), end(high, text.ends_with(']'))))
}
