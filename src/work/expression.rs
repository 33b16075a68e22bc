//! The values of `$.` expressions.

use serde_json::json;

use super::{Answer, CallId, CallState, GateId, Reason, Refusal, TaskId, World, cut, id_of, time_text};
use crate::json::{self, Json};
use crate::model::task_type::{Inputs, Relation, TaskExpression, TaskText};

/// All that expressions can read, as it was at one moment.
pub(super) struct Snapshot(Json);

impl World {
    pub(super) fn snapshot(&self, task: TaskId, gate: Option<GateId>, call: Option<CallId>) -> Snapshot {
        let approval = gate.and_then(|gate| {
            let verdict = self[gate].verdict?;
            Some(json!({
                "id": id_of("gate", gate.0), "comment": self[gate].comment, "outcome": verdict.decision,
                "decidedBy": self.people[verdict.by].id, "decidedAt": time_text(verdict.at),
            }))
        });
        let invocation = call.map(|call| {
            let (status, error) = match &self[call].state {
                CallState::Answered(Answer::Error { code, message }) => {
                    ("failed", json!({"code": code, "message": message}))
                }
                _ => ("succeeded", Json::Null),
            };
            json!({
                "id": id_of("call", call.0), "skill": self[call].skill, "status": status,
                "output": self[call].output().ok(), "error": error,
            })
        });
        let spawned_by = self[task].related(Relation::SpawnedBy).next().map(|origin| self.view(origin));
        Snapshot(
            json!({"task": self.view(task), "spawnedBy": spawned_by, "approval": approval, "invocation": invocation}),
        )
    }

    fn view(&self, id: TaskId) -> Json {
        let task = &self[id];
        // Of several artifacts of a type, the newest comes last and stays.
        let artifacts = self.artifacts.iter().filter(|artifact| artifact.task == id).map(|artifact| &artifact.record);
        let artifacts: Json =
            artifacts.map(|record| (&*record.type_key, json!({"metadata": record.metadata}))).collect();
        json!({
            "id": task.id, "publicId": task.public_id, "title": task.title, "description": task.description,
            "assigneeId": task.principal().map(|assignee| self.people[assignee].id), "workspaceId": task.workspace,
            "status": task.status, "priority": task.priority, "customFields": task.fields, "artifact": artifacts,
        })
    }
}

impl Snapshot {
    fn read(&self, text: &TaskText, expression: &TaskExpression) -> &Json {
        expression.segments.iter().fold(&self.0, |value, segment| &value[text.name(segment)])
    }

    fn resolve(&self, text: &TaskText, expression: &TaskExpression) -> Result<Json, Refusal> {
        let value = self.read(text, expression);
        let is_unresolved = expression.required && (value.is_null() || value == "");
        Reason::UnresolvedExpression
            .when(is_unresolved, || format!("`{}` has no value", &text.text[expression.range.clone()]))?;
        Ok(match (value.as_str(), expression.truncate) {
            (Some(long), Some(limit)) if long.chars().count() > limit => {
                (cut(long, limit.saturating_sub(1)) + "…").into()
            }
            _ => value.clone(),
        })
    }

    /// A string that is one expression keeps the type of its value.
    pub fn value(&self, text: &TaskText) -> Result<Json, Refusal> {
        text.whole().map_or_else(|| self.text(text).map(Json::from), |expression| self.resolve(text, expression))
    }

    pub fn text(&self, text: &TaskText) -> Result<String, Refusal> {
        let (mut result, mut copied) = (String::new(), 0);
        for expression in &text.expressions {
            result += &text.text[copied..expression.range.start];
            result += &plain_text(&self.resolve(text, expression)?);
            copied = expression.range.end;
        }
        Ok(result + &text.text[copied..])
    }

    /// Empty if it is absent.
    pub fn optional(&self, text: &Option<TaskText>) -> Result<String, Refusal> {
        text.as_ref().map_or(Ok(String::new()), |text| self.text(text))
    }

    pub fn required(&self, text: &TaskText) -> Result<String, Refusal> {
        let value = self.text(text)?;
        Reason::InvalidActionInput
            .when(value.trim().is_empty(), || format!("`{}` gives nothing", text.text))
            .map(|()| value)
    }

    pub fn inputs(&self, inputs: &Inputs) -> Result<Json, Refusal> {
        match inputs {
            Inputs::Text(text) => self.value(text),
            Inputs::Map(members) => {
                members.iter().map(|(name, member)| Ok((name.as_str(), self.inputs(member)?))).collect()
            }
            Inputs::Constant(value) => Ok(value.clone()),
            Inputs::List(_) => Err(Reason::InvalidActionInput.because("the inputs hold a list")),
        }
    }

    /// The first path of a `when` that has no value. Zero and an empty list are values.
    pub fn unmet<'a>(&self, when: &'a [TaskText]) -> Option<&'a TaskText> {
        let is_nothing = |value: &Json| value.is_null() || value == "" || value == false;
        when.iter().find(|text| text.whole().is_none_or(|path| is_nothing(self.read(text, path))))
    }
}

/// A value inside a text. The platform is written in Python, and prints `True` and `['a', None]`.
pub(super) fn plain_text(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        _ => python(value),
    }
}

fn python(value: &Json) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Json::Null => "None".to_owned(),
        Json::Bool(true) => "True".to_owned(),
        Json::Bool(false) => "False".to_owned(),
        Json::Number(number) => json::number_text(number),
        Json::String(text) => python_string(text),
        Json::Array(items) => format!("[{}]", joined(items.iter().map(python).collect())),
        Json::Object(members) => {
            let pairs = members.iter().map(|(name, value)| format!("{}: {}", python_string(name), python(value)));
            format!("{{{}}}", joined(pairs.collect()))
        }
    }
}

fn python_string(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let escaped = text.chars().map(|character| match character {
        '\\' | '\n' | '\r' | '\t' => character.escape_default().to_string(),
        _ if character == quote => format!("\\{quote}"),
        _ if character.is_control() => format!("\\x{:02x}", u32::from(character)),
        _ => character.to_string(),
    });
    format!("{quote}{}{quote}", escaped.collect::<String>())
}
