//! The platform's profile of CEL: types, checking, reads, cost and evaluation.

mod env;
mod fault;
mod schema;
mod types;
pub mod variables;

use std::ops::Range;

use chrono::TimeDelta;

pub use env::Env;
pub use fault::{Fault, FaultKind, Fix, UnknownField};
pub use schema::{SchemaError, is_field_name};
pub use types::{Field, Record, Scalar, Type};
pub use variables::{DATA, EVENT, INSTANCE, MILESTONE, SETTINGS, STAGE, STEP, TASK};

use crate::calendar::Calendars;
use crate::json::Json;
use crate::time::Instant;

/// Parses and types an expression. The checker is not written yet: every text is a `dyn` that reads nothing.
pub fn compile(text: &str, env: &Env) -> Result<Expr, Fault> {
    Ok(Expr { source: text.to_owned(), env: env.clone() })
}

/// A compiled expression. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Expr {
    source: String,
    env: Env,
}

impl Expr {
    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn result_type(&self) -> &Type {
        &Type::Dyn
    }

    pub fn env(&self) -> &Env {
        &self.env
    }

    /// Unique, and sorted by path.
    pub fn reads(&self) -> &[Read] {
        &[]
    }

    /// The first occurrence of a read.
    pub fn range_of_read(&self, _read: &Read) -> Range<usize> {
        0..self.source.len()
    }

    /// `variables[i]` is the value of slot `i`; null or nothing stands for an empty one.
    pub fn eval(&self, _variables: &[&Json], _calendars: &Calendars) -> Result<Evaluated, EvalError> {
        Err(EvalError { message: "the evaluator is not written yet".to_owned(), unset: None })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Read {
    /// Such as `data.m.a-b[0]`.
    pub path: String,
    pub guarded: bool,
    /// The variable that the path starts at. `None` for a type name such as `int`, which the platform counts as a read.
    pub slot: Option<usize>,
    pub segments: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Segment {
    Field(String),
    Index(i64),
}

#[derive(Clone, Debug)]
pub struct Evaluated {
    pub provisional: bool,
    value: Json,
}

impl Evaluated {
    pub fn into_json(self) -> Json {
        self.value
    }

    pub fn as_timestamp(&self) -> Option<Instant> {
        None
    }

    pub fn as_duration(&self) -> Option<TimeDelta> {
        None
    }

    pub fn is_true(&self) -> bool {
        self.value == true
    }

    pub fn into_text(self) -> String {
        self.value.to_string()
    }
}

#[derive(Clone, Debug)]
pub struct EvalError {
    pub message: String,
    /// The path of the field that was unset or missing, when that is the cause.
    pub unset: Option<String>,
}

impl EvalError {
    pub fn code(&self) -> &'static str {
        "expression_error"
    }

    /// The bytes of the expression's text that failed.
    pub fn range(&self) -> Range<usize> {
        0..0
    }
}

impl std::fmt::Display for EvalError {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}
