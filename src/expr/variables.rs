//! The variables of a process: their slots and their types.

use std::sync::{Arc, LazyLock};

use super::Env;
use super::schema::{Builder, SchemaError, is_field_name};
use super::types::{Field, Record, Scalar, Type};
use crate::json::Json;

pub const DATA: usize = 0;
pub const EVENT: usize = 1;
pub const STEP: usize = 2;
pub const TASK: usize = 3;
pub const STAGE: usize = 4;
pub const INSTANCE: usize = 5;
pub const MILESTONE: usize = 6;
pub const SETTINGS: usize = 7;

/// The names of the variables, by slot.
pub const NAMES: [&str; 8] = ["data", "event", "step", "task", "stage", "instance", "milestone", "settings"];

const TEXT: Type = Type::Nullable(Scalar::String);
const INTEGER: Type = Type::Nullable(Scalar::Int);

pub fn event(payload: Type) -> Type {
    record(&[
        (&["id", "type"], TEXT),
        (&["time"], Type::Timestamp),
        (&["entityType", "entityId", "actorId", "correlationId"], TEXT),
        (&["payload"], payload),
    ])
}

/// The type of `step`, and of `compensated`.
pub fn step(result: Type) -> Type {
    record(&[
        (&["id", "skill", "status"], TEXT),
        (&["result"], result),
        (&["error"], record(&[(&["code", "message"], TEXT)])),
    ])
}

pub fn task(custom_fields: Type) -> Type {
    // Most steps make no task, and can share one type.
    static UNTYPED: LazyLock<Type> = LazyLock::new(|| task_with(Type::object()));
    if custom_fields == Type::object() { UNTYPED.clone() } else { task_with(custom_fields) }
}

fn task_with(custom_fields: Type) -> Type {
    let artifact = record(&[(&["id", "type", "name"], TEXT), (&["metadata"], Type::object())]);
    record(&[
        (&["id", "publicId", "typeKey"], TEXT),
        (&["typeVersion"], INTEGER),
        (&["title", "description", "status", "systemStatusCategory", "priority"], TEXT),
        (&["ownerId", "assigneeId", "workspaceId", "goalId"], TEXT),
        (&["startDate", "dueDate", "createdAt", "completedAt"], Type::Timestamp),
        (&["customFields"], custom_fields),
        (&["verification"], Type::object()),
        (&["artifacts"], Type::map(Type::String, artifact)),
    ])
}

pub fn instance() -> Type {
    record(&[(&["id", "key"], TEXT), (&["version"], INTEGER), (&["startedAt", "clock"], Type::Timestamp)])
}

/// One id that is no field name, such as one with a hyphen, leaves all of `stage` untyped.
pub fn stage(ids: &[&str]) -> Type {
    if ids.is_empty() || !ids.iter().all(|id| is_field_name(id)) {
        return Type::object();
    }
    let distinct = ids.iter().enumerate().filter(|(index, id)| !ids[..*index].contains(id));
    built_in(distinct.map(|(_, id)| Field::new(id, record(&[(&["completed", "active"], Type::Bool)]))))
}

/// Every `required` is ignored, so each field is nullable.
pub fn settings(schema: &Json) -> Result<Type, SchemaError> {
    Builder { honour_required: false }.variable(schema)
}

/// The type of the name that `catch[].as` binds.
pub fn caught_error() -> Type {
    record(&[(&["type"], TEXT), (&["status"], INTEGER), (&["detail"], TEXT)])
}

/// What the `when` of a scenario's mock sees.
pub fn of_mock() -> Env {
    Env::process().with("input", Type::Dyn)
}

fn record(groups: &[(&[&str], Type)]) -> Type {
    built_in(groups.iter().flat_map(|(names, ty)| names.iter().map(|name| Field::new(name, ty.clone()))))
}

fn built_in(fields: impl Iterator<Item = Field>) -> Type {
    Type::Record(Arc::new(Record::new(fields.collect(), None)))
}
