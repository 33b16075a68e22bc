//! `human`, and the answer to any task.

use super::*;
use crate::model::process::{Escalation, Human};

impl Run<'_> {
    /// The order of evaluation decides whether an error comes before or after the activity opens.
    pub(super) fn human(&mut self, place: Place, human: &Human) -> Flow {
        let (step, thread) = (self.step_at(place), place.thread);
        let title = self.optional_text(human.title.as_ref(), thread)?.unwrap_or_else(|| default_title(step));
        let assign = self.chain(&human.assign, Some(thread))?;
        let due = self.work_due(human.due.as_ref(), thread)?;
        let prefilled = human.custom_fields.as_ref().filter(|fields| !fields.is_empty());
        let prefilled = prefilled.map(|fields| self.object(fields, thread)).transpose()?;

        let (id, holder) = self.open_activity(place, Awaited::Task { due: due.moment() }, assign.clone());
        let plan = |(escalation, level): (&Escalation, usize)| {
            let to = self.chain(&escalation.to, Some(thread))?;
            Ok(EscalationPlan { level, after: self.declared(escalation.after.node), action: escalation.action, to })
        };
        let request = TaskRequest {
            task_type: Some(human.task_type.value.clone()),
            form: human.form.as_ref().map(|form| self.declared(form.node)),
            due: due.moment(),
            escalations: human.escalations.iter().zip(1..).map(plan).collect::<Computed<_>>()?,
            context: self.briefing(human.context.as_ref(), thread)?,
            input: self.step_input(place)?.into(),
            custom_fields: prefilled.map(|fields| fields.into_iter().filter(|(_, value)| !value.is_null()).collect()),
            ..self.plain_task(id, &step.id, title, assign)
        };
        self.intents.push(Intent::CreateTask(Box::new(request)));
        self.set_deadline(&holder, &due)?;
        self.set_escalations(&holder, &step.kind, &due)
    }

    pub(in crate::engine::run) fn plain_task(&self, id: Id, element: &Name, title: Name, assign: Chain) -> TaskRequest {
        TaskRequest {
            activity_id: id,
            element: element.clone(),
            task_type: None,
            title,
            form: None,
            assign,
            due: None,
            escalations: Vec::new(),
            context: None,
            input: Json::Null,
            external_ref: self.external_ref(element),
            custom_fields: None,
        }
    }

    pub(in crate::engine::run) fn answer_task(&mut self, activity: Id, place: Place, answer: &TaskAnswer) -> Flow {
        let step = self.step_at(place);
        self.close_activity(&activity);
        if answer.status != TaskStatus::Completed {
            return Err(ProcessError::worded("task_cancelled", 409, "the task was cancelled").at(step.id.node).into());
        }
        let task = answer.task.clone().unwrap_or_else(|| Arc::new(Object::new().into()));
        let fields = or_empty(task["customFields"].clone());
        if let Some(violation) = self.program.forms.get(&place.step).and_then(|form| form.violation(&fields)) {
            let detail = format!("the fields do not fit the form: {violation}");
            return Err(ProcessError::worded("form_invalid", error::UNPROCESSABLE, detail).at(step.id.node).into());
        }
        let actor = self.input.actor_id.clone();
        self.decide(&step.id.value, Decided::TaskCompleted { activity, task_id: task["id"].clone(), actor });
        if let Some(thread) = self.thread_mut(place.thread) {
            thread.task = Some(task.clone());
        }
        self.state.last_task = Some(task);
        self.finish(place, fields)
    }
}

pub(super) fn default_title(step: &Step) -> Name {
    step.display_name.as_ref().unwrap_or(&step.id.value).clone()
}
