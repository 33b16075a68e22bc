//! `call`: a skill, an agent or a child process.

use super::*;
use crate::model::process::{Call, Callee};

/// The status of a callee's error that has none of its own.
const BAD_GATEWAY: i64 = 502;

impl Run<'_> {
    pub(super) fn call(&mut self, place: Place, call: &Call) -> Flow {
        let step = self.step_at(place);
        let mut arguments = self.step_input(place)?.unwrap_or_default();
        arguments.extend(self.object(&call.input, place.thread)?);
        let (input, element) = (Json::from(arguments), step.id.value.clone());

        let (awaited, assign) = match &call.callee {
            Callee::Skill(skill) => (Awaited::Skill { skill: skill.value.clone() }, Chain::new()),
            Callee::Agent(agent) => (Awaited::Agent, vec![Candidate::Agent(agent.value.clone())]),
            Callee::Process(process) => (Awaited::Child { process: process.value.clone() }, Chain::new()),
        };
        let (activity_id, holder) = self.open_activity(place, awaited, assign.clone());
        let intent = match &call.callee {
            Callee::Skill(skill) => Intent::InvokeSkill(SkillRequest {
                activity_id,
                element,
                skill: skill.value.clone(),
                input,
                attach: &[],
            }),
            // The platform gives an agent's task no due, even when the call has one.
            Callee::Agent(_) => Intent::CreateTask(Box::new(TaskRequest {
                context: self.briefing(call.context.as_ref(), place.thread)?,
                input,
                ..self.plain_task(activity_id, &element, human::default_title(step), assign)
            })),
            Callee::Process(process) => Intent::StartChild(ChildRequest {
                activity_id,
                element,
                process: process.value.clone(),
                input: Arc::new(input),
                parent_instance_id: self.state.identity.instance_id.clone(),
            }),
        };
        self.intents.push(intent);
        self.set_limits(&holder, call.timeout.as_ref(), call.due.as_ref())
    }

    pub(in crate::engine::run) fn answer_skill(&mut self, activity: Id, place: Place, answer: &SkillAnswer) -> Flow {
        let step = self.step_at(place);
        self.close_activity(&activity);
        if answer.status != SkillStatus::Succeeded {
            return Err(skill_error(answer).at(step.id.node).into());
        }
        self.decide(&step.id.value, Decided::SkillSucceeded { activity });
        self.finish(place, answer.output.as_deref().cloned().unwrap_or_default())
    }

    pub(in crate::engine::run) fn answer_child(&mut self, activity: Id, place: Place, answer: &ChildAnswer) -> Flow {
        let step = self.step_at(place);
        self.close_activity(&activity);
        if answer.status != Status::Completed {
            // A failed child has an error of its own, and the parent raises that type rather than `child_failed`.
            let own = answer.error.as_ref().map(|failure| &failure.error);
            let type_ = given(&own.map(|error| error.type_.clone()));
            let type_ = type_.unwrap_or_else(|| format!("child_{}", answer.status.name()).into());
            let status = own.and_then(|error| error.status).or(Some(BAD_GATEWAY));
            let error = ProcessError::new(type_, status, own.and_then(|error| error.detail.clone()));
            return Err(error.at(step.id.node).into());
        }
        self.decide(&step.id.value, Decided::ChildCompleted { activity, outcome: answer.outcome.clone() });
        let data = or_empty(answer.data.as_deref().cloned().unwrap_or_default());
        self.finish(place, Json::from_iter([("outcome", answer.outcome.as_deref().into()), ("data", data)]))
    }
}

pub(in crate::engine::run) fn skill_error(answer: &SkillAnswer) -> ProcessError {
    let SkillError { code, status, message } = answer.error.clone().unwrap_or_default();
    ProcessError::new(given(&code).unwrap_or_else(|| "skill_failed".into()), status.or(Some(BAD_GATEWAY)), message)
}
