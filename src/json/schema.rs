//! The JSON Schemas that authors write: data, forms, task fields and skills.

use std::fmt;
use std::sync::{Arc, OnceLock};

use jsonschema::{ValidationError, Validator};

use super::{DryRun, Json};
use crate::compact::Recent;

/// A draft 2020-12 schema, compiled when it is first needed. `format` is not asserted, and nothing is fetched.
#[derive(Debug)]
pub struct Schema {
    json: Arc<Json>,
    /// Without and with `format` asserted.
    validators: [Recent<Result<Validator, Violation>>; 2],
    has_references: OnceLock<bool>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    /// The JSON pointer of the value at fault.
    pub path: String,
    /// The keyword that it breaks.
    pub keyword: String,
    pub message: String,
}

impl Schema {
    /// Null, which stands for an absent schema, admits everything.
    pub fn new(json: Arc<Json>) -> Self {
        Self { json, validators: Default::default(), has_references: OnceLock::new() }
    }

    pub fn json(&self) -> &Json {
        &self.json
    }

    /// What is wrong with `schema` itself, by the meta-schema.
    pub fn fault(schema: &Json) -> Option<Violation> {
        jsonschema::draft202012::meta::validate(schema).err().map(Violation::from)
    }

    pub fn violation(&self, value: &Json) -> Option<Violation> {
        self.violations(value).into_iter().next()
    }

    /// The same with `format` asserted, as for the inputs of a skill that a task type or a rule calls.
    pub fn strict_violation(&self, value: &Json) -> Option<Violation> {
        self.judge(value, true).into_iter().next()
    }

    pub fn violations(&self, value: &Json) -> Vec<Violation> {
        self.judge(value, false)
    }

    /// A schema that does not compile refuses every value, with the reason.
    fn judge(&self, value: &Json, formats: bool) -> Vec<Violation> {
        if self.json.is_null() {
            return Vec::new();
        }
        let unusable = |message| Violation { path: String::new(), keyword: String::new(), message };
        if *self.has_references.get_or_init(|| DryRun::of(&self.json).is_some())
            && let Some(Err(runaway)) = DryRun::of(&self.json).map(|mut run| run.apply(&self.json, value))
        {
            return vec![unusable(format!("for this value the schema {runaway}"))];
        }
        let compile = || {
            let options = jsonschema::draft202012::options().should_validate_formats(formats);
            options.build(&self.json).map_err(|error| unusable(format!("the schema is unusable: {error}")))
        };
        match &*self.validators[usize::from(formats)].get_or_make(compile) {
            Ok(validator) if validator.is_valid(value) => Vec::new(),
            Ok(validator) => validator.iter_errors(value).map(Violation::from).collect(),
            Err(violation) => vec![violation.clone()],
        }
    }
}

/// The names under a schema's `type`, which may be one or a list.
pub fn type_names(schema: &Json) -> impl Iterator<Item = &str> {
    schema["type"]
        .as_array()
        .map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice)
        .iter()
        .filter_map(Json::as_str)
}

impl From<ValidationError<'_>> for Violation {
    fn from(error: ValidationError) -> Self {
        Self {
            path: error.instance_path().to_string(),
            keyword: error.kind().keyword().to_owned(),
            message: error.to_string(),
        }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.path.is_empty() { f.write_str(&self.message) } else { write!(f, "at {}: {}", self.path, self.message) }
    }
}
