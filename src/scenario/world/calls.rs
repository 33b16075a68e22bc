//! Calls of skills, of the knowledge base and of child processes.

use std::sync::Arc;

use serde_json::json;

use super::{Among, Declined, World};
use crate::engine::{
    Attachment, Body, CancelReason, Candidate, ChildAnswer, ChildRequest, Command, Entry, Id, Intent, RecallAnswer,
    RecallStatus, SkillAnswer, SkillError, SkillRequest, SkillStatus, Start,
};
use crate::json::Json;
use crate::model::scenario::{Reply, TaskState};
use crate::scenario::Stop;
use crate::shape::Name;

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

/// A call that was made.
#[derive(Clone, Debug)]
pub struct Request {
    pub instance: usize,
    pub activity: Id,
    pub step: Name,
    pub recipient: Recipient,
    pub input: Arc<Json>,
    pub answered: bool,
}

/// A [`Callee`] that the world keeps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recipient {
    Skill(Name),
    Agent(Name),
    Memory,
}

impl World<'_> {
    /// The indexes of the calls that can still be answered. The step that made one may have stopped waiting for it.
    pub fn unanswered(&self, among: Among) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.requests.len()).filter(move |&index| {
            let request = &self.requests[index];
            let is_withdrawn = matches!(request.recipient, Recipient::Agent(_)) && self.agent_task(request).is_none();
            among.has(request.instance) && !request.answered && !is_withdrawn
        })
    }

    /// Answers one of the [`World::unanswered`] calls.
    pub fn answer(&mut self, request: usize, reply: Reply, answers: &mut dyn Answers) -> Result<(), Stop> {
        self.deliver(request, reply)?;
        self.settle(answers)
    }

    pub(super) fn request(
        &mut self,
        instance: usize,
        activity: &Id,
        step: &Name,
        recipient: Recipient,
        input: Json,
        answers: &mut dyn Answers,
    ) -> Result<(), Stop> {
        let callee = match &recipient {
            Recipient::Skill(name) => Callee::Skill(name),
            Recipient::Agent(key) => Callee::Agent(key),
            Recipient::Memory => Callee::Memory,
        };
        let reply = answers.answer(&Call { callee, step: Some(step), input: &input })?;
        let (activity, step, input) = (activity.clone(), step.clone(), Arc::new(input));
        self.requests.push(Request { instance, activity, step, recipient, input, answered: false });
        reply.map_or(Ok(()), |reply| self.deliver(self.requests.len() - 1, reply))
    }

    fn deliver(&mut self, index: usize, reply: Reply) -> Result<(), Stop> {
        let request = &self.requests[index];
        let (instance, activity) = (request.instance, request.activity.clone());
        let body = match &request.recipient {
            Recipient::Skill(name) => self.skill_answer(name, activity, reply)?,
            Recipient::Memory => Some(recall_answer(activity, reply)?),
            Recipient::Agent(_) => {
                if let Some(task) = self.agent_task(request) {
                    self.requests[index].answered = self.reply_as_agent(task, reply)?;
                }
                return Ok(());
            }
        };
        if let Some(body) = body {
            self.requests[index].answered = true;
            self.send(instance, body, None);
        }
        Ok(())
    }

    /// The task behind a call of an agent, while it is open and that agent's.
    fn agent_task(&self, request: &Request) -> Option<usize> {
        self.tasks.iter().rposition(|task| {
            let is_theirs =
                matches!((&task.assignee, &request.recipient), (Candidate::Agent(a), Recipient::Agent(b)) if a == b);
            task.activity == request.activity && task.state == TaskState::Open && is_theirs
        })
    }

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
        let mut input = request.input.clone();
        if request.attach.contains(&Attachment::Journal) {
            input["journal"] = json!(self.recent_entries(instance));
        }
        if let Some(violation) = skill.inputs().violation(&input) {
            return Err(Declined::unprocessable("invalid_skill_inputs", violation));
        }
        let recipient = Recipient::Skill(request.skill.clone());
        Ok(self.request(instance, &request.activity_id, &request.element, recipient, input, answers)?)
    }

    /// `None` if the reply is no answer.
    fn skill_answer(&self, name: &str, activity: Id, reply: Reply) -> Result<Option<Body>, Stop> {
        let (status, output, error) = match reply {
            Reply::Output(output) => {
                let skill = self.deployment.checked.catalog.skill(name);
                if let Some(violation) = skill.and_then(|skill| skill.outputs().violation(&output)) {
                    return Err(
                        Stop::new(format!("this does not fit the output of `{name}`: {violation}")).at(output.node)
                    );
                }
                (SkillStatus::Succeeded, Some(Arc::new(output.value)), None)
            }
            Reply::Error(error) => {
                let error = SkillError { code: Some(error.type_), status: error.status, message: error.detail };
                (SkillStatus::Failed, None, Some(error))
            }
            Reply::Timeout(_) => return Ok(None),
        };
        Ok(Some(Body::Skill(SkillAnswer { activity_id: Some(activity), status, output, error })))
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

    /// The child that an activity started.
    pub(super) fn child_of(&self, activity: &str) -> Option<usize> {
        self.instances
            .iter()
            .rposition(|child| child.parent.as_ref().is_some_and(|(_, awaited)| &**awaited == activity))
    }

    /// The step that started a child.
    pub fn caller(&self, child: usize) -> Option<&Name> {
        let (parent, activity) = self.instances[child].parent.as_ref()?;
        self.instances[*parent].records().flat_map(|record| &record.intents).find_map(|intent| match intent {
            Intent::StartChild(request) if request.activity_id == *activity => Some(&request.element),
            _ => None,
        })
    }

    pub(super) fn cancel_child(&mut self, activity: &Id, reason: CancelReason) {
        let is_open = |child: &usize| self.instances[*child].state.as_ref().is_none_or(|state| !state.is_closed());
        if let Some(child) = self.child_of(activity).filter(is_open) {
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

fn recall_answer(activity: Id, reply: Reply) -> Result<Body, Stop> {
    let (result, reason) = match reply {
        Reply::Output(output) => {
            (Some(Arc::new(recalled(&output).map_err(|why| Stop::new(why).at(output.node))?)), None)
        }
        Reply::Error(error) if error.type_.is_empty() => (None, Some("memory_unavailable".into())),
        Reply::Error(error) => (None, Some(error.type_)),
        Reply::Timeout(_) => (None, Some("timeout".into())),
    };
    let status = if result.is_some() { RecallStatus::Completed } else { RecallStatus::TimedOut };
    Ok(Body::Recall(RecallAnswer { activity_id: Some(activity), status, result, reason }))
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
