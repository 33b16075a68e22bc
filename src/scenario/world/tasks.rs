//! The tasks of `human` steps, agent calls and the retrospective.

use std::sync::Arc;

use serde_json::json;

use super::{Among, Answers, Declined, Recipient, World};
use crate::engine::{Body, Candidate, Id, TaskAnswer, TaskRequest, TaskStatus};
use crate::json::{Json, Object, Violation};
use crate::model::scenario::{Reply, TaskState};
use crate::scenario::Stop;
use crate::shape::Name;
use crate::time::Instant;

#[derive(Clone, Debug)]
pub struct Task {
    pub id: Id,
    pub instance: usize,
    pub activity: Id,
    pub step: Name,
    pub task_type: Option<Name>,
    pub state: TaskState,
    pub assignee: Candidate,
    pub due: Option<Instant>,
    /// The fields that the step filled in beforehand.
    pub prefilled: Arc<Object>,
}

impl World<'_> {
    /// The index of the step's newest open task, if `by` may act on it.
    pub fn task_for(&self, step: &str, among: Among, by: Option<&str>) -> Result<usize, Stop> {
        let Some(index) = self
            .tasks
            .iter()
            .rposition(|task| &*task.step == step && task.state == TaskState::Open && among.has(task.instance))
        else {
            return Err(Stop::new(format!("the step `{step}` has no open task")));
        };
        let assignee = &self.tasks[index].assignee;
        // A role whose holders the scenario does not list may be held by anybody.
        let unlisted = matches!(assignee, Candidate::Role(role) if !self.principals.contains_key(role));
        match by {
            Some(by) if !unlisted && !self.is_or_holds(by, assignee) => {
                Err(Stop::new(format!("the task of `{step}` is assigned to `{assignee}`, so `{by}` cannot act on it")))
            }
            _ => Ok(index),
        }
    }

    pub fn complete_task(
        &mut self,
        task: usize,
        output: &Json,
        by: Option<Name>,
        answers: &mut dyn Answers,
    ) -> Result<(), Stop> {
        let fields = self.fields_with(task, output);
        if let Some(violation) = self.misfit(self.tasks[task].task_type.as_deref(), &fields) {
            return Err(Stop::new(format!("the fields do not fit the task type's `fieldSchema`: {violation}")));
        }
        self.finish_task(task, fields, by);
        self.settle(answers)
    }

    pub fn cancel_task(&mut self, task: usize, answers: &mut dyn Answers) -> Result<(), Stop> {
        self.withdraw_task(task);
        self.settle(answers)
    }

    pub(super) fn open_task(&mut self, activity: &str) -> Option<&mut Task> {
        self.tasks.iter_mut().rfind(|task| &*task.activity == activity && task.state == TaskState::Open)
    }

    pub(super) fn create_task(
        &mut self,
        instance: usize,
        request: &TaskRequest,
        answers: &mut dyn Answers,
    ) -> Result<(), Declined> {
        let assignee = self.resolve(&request.assign)?;
        let prefilled =
            request.custom_fields.as_ref().filter(|fields| fields.as_object().is_some_and(|fields| !fields.is_empty()));
        if let Some(violation) = prefilled.and_then(|fields| self.misfit(request.task_type.as_deref(), fields)) {
            return Err(Declined::unprocessable("custom_fields_invalid", violation));
        }
        let id = self.next_id("task");
        self.tasks.push(Task {
            id,
            instance,
            activity: request.activity_id.clone(),
            step: request.element.clone(),
            task_type: request.task_type.clone(),
            state: TaskState::Open,
            assignee: assignee.clone(),
            due: request.due,
            prefilled: Arc::new(prefilled.and_then(Json::as_object).cloned().unwrap_or_default()),
        });
        let Candidate::Agent(key) = assignee else { return Ok(()) };
        let input = if request.input.is_null() { json!({}) } else { request.input.clone() };
        Ok(self.request(instance, &request.activity_id, &request.element, Recipient::Agent(key), input, answers)?)
    }

    /// Says whether the reply ended the task.
    pub(super) fn reply_as_agent(&mut self, task: usize, reply: Reply) -> Result<bool, Stop> {
        match reply {
            Reply::Output(output) if output.is_object() => {
                let by = self.tasks[task].assignee.to_string();
                self.finish_task(task, self.fields_with(task, &output), Some(by.into()))
            }
            Reply::Output(output) => {
                return Err(Stop::new("the `output` of an agent must be a mapping of fields").at(output.node));
            }
            Reply::Error(_) => self.withdraw_task(task),
            Reply::Timeout(_) => return Ok(false),
        }
        Ok(true)
    }

    fn misfit(&self, task_type: Option<&str>, fields: &Json) -> Option<Violation> {
        self.deployment.checked.catalog.task_type(task_type?)?.field_schema.violation(fields)
    }

    pub(super) fn fields_with(&self, task: usize, output: &Json) -> Json {
        let mut fields = (*self.tasks[task].prefilled).clone();
        fields.extend(output.as_object().cloned().unwrap_or_default());
        fields.into()
    }

    pub(super) fn finish_task(&mut self, task: usize, fields: Json, by: Option<Name>) {
        let Task { id, assignee, .. } = &self.tasks[task];
        let assignee = by.as_ref().map_or_else(|| assignee.to_string(), |by| by.to_string());
        let mut document = json!({"id": id, "status": "done", "customFields": null, "assigneeId": assignee});
        document["customFields"] = fields;
        self.close_task(task, TaskState::Completed, Some(Arc::new(document)), by);
    }

    pub(super) fn withdraw_task(&mut self, task: usize) {
        self.close_task(task, TaskState::Cancelled, None, None);
    }

    fn close_task(&mut self, index: usize, state: TaskState, task: Option<Arc<Json>>, by: Option<Name>) {
        self.tasks[index].state = state;
        let Task { instance, activity, .. } = &self.tasks[index];
        let status = if state == TaskState::Completed { TaskStatus::Completed } else { TaskStatus::Cancelled };
        self.send(*instance, Body::Task(TaskAnswer { activity_id: Some(activity.clone()), status, task }), by);
    }
}
