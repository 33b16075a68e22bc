//! Calls of skills, of the knowledge base and of child processes.

use std::sync::Arc;

use serde_json::json;

use super::{Declined, World};
use crate::engine::{
    Attachment, Body, CancelReason, ChildAnswer, ChildRequest, Command, Entry, Id, Question, RecallAnswer,
    RecallStatus, SkillAnswer, SkillError, SkillRequest, SkillStatus, Start,
};
use crate::json::Json;
use crate::model::scenario::Reply;
use crate::scenario::Stop;

/// How many of the last journal entries a skill that asks for the journal is given.
const ATTACHED_ENTRIES: usize = 400;

/// Whoever drives a world: the mocks of a scenario, or an explorer.
pub trait Answers {
    /// `None` leaves the call unanswered.
    fn answer(&mut self, call: &Call) -> Result<Option<Reply>, Stop>;
}

pub struct Call<'a> {
    pub callee: Callee<'a>,
    /// The calling step, in a process.
    pub step: Option<&'a str>,
    pub input: &'a Json,
}

#[derive(Clone, Copy)]
pub enum Callee<'a> {
    /// By `name@version`.
    Skill(&'a str),
    Agent(&'a str),
    Memory,
}

impl World<'_> {
    pub(super) fn invoke_skill(
        &mut self,
        instance: usize,
        request: &SkillRequest,
        answers: &mut dyn Answers,
    ) -> Result<(), Declined> {
        let name = &*request.skill;
        let Some(skill) = self.deployment.checked.catalog.skill(name) else {
            return Err(Declined::unprocessable("unknown_skill", format!("there is no skill `{name}`")));
        };
        let with_journal = request.attach.contains(&Attachment::Journal).then(|| {
            let mut input = request.input.clone();
            input["journal"] = json!(self.recent_entries(instance));
            input
        });
        let input = with_journal.as_ref().unwrap_or(&request.input);
        if let Some(violation) = skill.inputs().violation(input) {
            return Err(Declined::unprocessable("invalid_skill_inputs", violation));
        }
        let (status, output, error) =
            match answers.answer(&Call { callee: Callee::Skill(name), step: Some(&request.element), input })? {
                Some(Reply::Output(output)) => match skill.outputs().violation(&output) {
                    Some(violation) => {
                        return Err(Stop::new(format!("this does not fit the output of `{name}`: {violation}"))
                            .at(output.node)
                            .into());
                    }
                    None => (SkillStatus::Succeeded, Some(Arc::new(output.value)), None),
                },
                Some(Reply::Error(error)) => (
                    SkillStatus::Failed,
                    None,
                    Some(SkillError { code: Some(error.type_), status: error.status, message: error.detail }),
                ),
                Some(Reply::Timeout(_)) | None => return Ok(()),
            };
        self.send(
            instance,
            Body::Skill(SkillAnswer { activity_id: Some(request.activity_id.clone()), status, output, error }),
            None,
        );
        Ok(())
    }

    /// The intents of the current input are not in the journal yet.
    fn recent_entries(&self, instance: usize) -> Vec<Entry> {
        let journal = &self.instances[instance].journal;
        let entries = journal
            .iter()
            .flat_map(|taken| taken.record.entries(&format!("sandbox:{}", taken.number)).collect::<Vec<_>>());
        let mut entries: Vec<_> = entries.map(|entry| Entry { data: None, ..entry }).collect();
        entries.truncate(entries.len() - journal.last().map_or(0, |taken| taken.record.intents.len()));
        entries.split_off(entries.len().saturating_sub(ATTACHED_ENTRIES))
    }

    pub(super) fn recall(
        &mut self,
        instance: usize,
        activity: &Id,
        question: &Question,
        answers: &mut dyn Answers,
    ) -> Result<(), Stop> {
        let call = Call { callee: Callee::Memory, step: Some(&question.element), input: &json!(question) };
        let (result, reason) = match answers.answer(&call)? {
            Some(Reply::Output(output)) => {
                (Some(Arc::new(recalled(&output).map_err(|why| Stop::new(why).at(output.node))?)), None)
            }
            Some(Reply::Error(error)) if error.type_.is_empty() => (None, Some("memory_unavailable".into())),
            Some(Reply::Error(error)) => (None, Some(error.type_)),
            Some(Reply::Timeout(_)) => (None, Some("timeout".into())),
            None => return Ok(()),
        };
        let status = if result.is_some() { RecallStatus::Completed } else { RecallStatus::TimedOut };
        self.send(
            instance,
            Body::Recall(RecallAnswer { activity_id: Some(activity.clone()), status, result, reason }),
            None,
        );
        Ok(())
    }

    pub(super) fn start_child(&mut self, parent: usize, request: &ChildRequest) -> Result<(), Declined> {
        let Some(program) = self.deployment.program(&request.process) else {
            return Err(Declined::Refused("not_found", 404, format!("there is no process `{}`", request.process)));
        };
        if let Some(violation) = program.data_schema.violation(&request.input) {
            return Err(Declined::unprocessable("invalid_process_data", violation));
        }
        let key = format!("{}/{}", request.parent_instance_id, request.activity_id);
        let child = self.create(program.clone(), key.as_str().into(), Some((parent, request.activity_id.clone())));
        self.send(
            child,
            Body::Start(Start::explicit(self.instances[child].id.clone(), &key, request.input.clone())),
            None,
        );
        Ok(())
    }

    pub(super) fn cancel_child(&mut self, activity: &Id, reason: CancelReason) {
        let child = self.instances.iter().rposition(|instance| {
            instance.parent.as_ref().is_some_and(|(_, awaited)| awaited == activity)
                && instance.state.as_ref().is_none_or(|state| !state.is_closed())
        });
        if let Some(child) = child {
            self.send(child, Body::Command(Command::Cancel { reason: reason.name().into(), compensate: None }), None);
        }
    }

    pub(super) fn report_to_parent(&mut self, child: usize) {
        let (Some((parent, activity)), Some(state)) = (&self.instances[child].parent, &self.instances[child].state)
        else {
            return;
        };
        let answer = ChildAnswer {
            activity_id: Some(activity.clone()),
            status: state.status,
            outcome: state.outcome.clone(),
            data: Some(state.data.clone()),
            error: state.error.clone(),
        };
        self.send(*parent, Body::Child(answer), None);
    }
}

/// The result of a recall, or why the knowledge base could not have answered so.
fn recalled(output: &Json) -> Result<Json, String> {
    type Test = fn(&Json) -> bool;
    const NODE: [(&str, Test); 6] = [
        ("title", Json::is_string),
        ("text", Json::is_string),
        ("validFrom", Json::is_string),
        ("attributes", Json::is_object),
        ("anchor", Json::is_boolean),
        ("inferred", Json::is_boolean),
    ];
    const EDGE: [(&str, Test); 2] = [("validFrom", Json::is_string), ("inferred", Json::is_boolean)];
    let mut result = json!({"nodes": [], "edges": [], "truncated": false});
    for (name, value) in output.as_object().ok_or("the answer to a recall must be a mapping")? {
        let (required, optional): (&[&str], &[_]) = match (name.as_str(), value) {
            ("nodes", Json::Array(_)) => (&["kind", "key"], &NODE),
            ("edges", Json::Array(_)) => (&["relation", "from", "to"], &EDGE),
            ("truncated", Json::Bool(_)) => (&[], &[]),
            _ => {
                return Err(format!(
                    "a recall gives the lists `nodes` and `edges` and the boolean `truncated`, which `{name}` here is not"
                ));
            }
        };
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            if let Some(member) = required.iter().find(|member| item[member].as_str().is_none_or(str::is_empty)) {
                return Err(format!("`{name}[{index}]` needs a non-empty string `{member}`"));
            }
            if let Some((member, _)) =
                optional.iter().find(|(member, fits)| item.get(member).is_some_and(|value| !fits(value)))
            {
                return Err(format!("`{name}[{index}].{member}` has the wrong type"));
            }
        }
        result[name] = value.clone();
    }
    Ok(result)
}
