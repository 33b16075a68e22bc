//! All that surrounds the engine: instances, tasks, approvals, the clock, and the queue of inputs.
//!
//! A world is cloneable, and asks its host for the answers of skills, agents and the knowledge base.

mod approvals;
mod calls;
mod deployment;
mod events;
mod operator;
mod published;
mod resume;
mod rules;
mod tasks;
mod timers;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use uuid::{Uuid, uuid};

pub use approvals::{Approval, Poll, VoteRefusal};
pub use calls::{Answers, Call, Callee, Recipient, Request};
pub use deployment::Deployment;
pub use operator::Refused;
pub use published::Published;
pub use tasks::Task;

use super::{Status, Stop};
use crate::calendar::Calendars;
use crate::engine::{
    self, Body, Candidate, Context, Decided, Id, Input, Intent, IntentFailure, Memo, Origin, Record, Refusal, Revision,
    State,
};
use crate::finding::Related;
use crate::json::Json;
use crate::model::Kind;
use crate::model::scenario::TaskState;
use crate::program::Program;
use crate::shape::Name;
use crate::time::Instant;

const ID_NAMESPACE: Uuid = uuid!("0f5b8a52-7d3e-5c1a-9b4f-6e2d8c7a1b30");
const MAX_INPUTS: usize = 5000;

#[derive(Clone)]
pub struct World<'a> {
    pub deployment: &'a Deployment<'a>,
    /// The process that events start.
    pub tested: Arc<Program>,
    pub clock: Instant,
    pub calendars: Arc<Calendars>,
    /// The effective settings of the package under test.
    pub settings: Arc<Json>,
    /// A role to the people who hold it.
    pub principals: Arc<BTreeMap<Name, Vec<Name>>>,
    /// Like the next lists, in the order of creation.
    pub instances: Vec<Instance>,
    pub tasks: Vec<Task>,
    pub polls: Vec<Poll>,
    pub approvals: Vec<Approval>,
    /// The calls of skills, agents and the knowledge base.
    pub requests: Vec<Request>,
    /// The events that instances emitted, step events included.
    pub events: Vec<Published>,
    /// The events from outside that started nothing and reached no instance.
    pub strays: Vec<Arc<engine::Event>>,
    /// What work rules decided about observations.
    pub rule_decisions: Vec<Json>,
    /// Each with the index of the instance that wrote it.
    pub memos: Vec<(usize, Arc<Memo>)>,
    /// Ids are made from this and a count that all kinds share.
    id_prefix: Name,
    ids: usize,
    inputs: usize,
    work: usize,
    queue: VecDeque<Queued>,
}

#[derive(Clone, Debug)]
pub struct Instance {
    pub id: Id,
    pub key: Name,
    pub program: Arc<Program>,
    /// Only an instance taken from an export may have an older one.
    pub revision: Revision,
    /// For a child, its parent's index and the activity that waits for it.
    pub parent: Option<(usize, Id)>,
    /// `None` until it has taken its `start`.
    pub state: Option<Arc<State>>,
    pub journal: Vec<Arc<Taken>>,
}

/// A journal record, and its number among all inputs of the world, from 1.
#[derive(Debug)]
pub struct Taken {
    pub number: usize,
    pub record: Record,
    /// The members of the instance's data that it wrote into, as it left them.
    pub written: Json,
    /// What the engine was given along with its input.
    pub calendars: Arc<Calendars>,
    pub settings: Arc<Json>,
}

/// The instances in which to look for something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Among {
    All,
    One(usize),
}

impl Among {
    pub fn has(self, instance: usize) -> bool {
        self == Self::All || self == Self::One(instance)
    }

    /// The instance that is meant where there can be only one.
    pub fn main(self) -> usize {
        if let Self::One(instance) = self { instance } else { 0 }
    }
}

#[derive(Clone)]
struct Queued {
    instance: usize,
    body: Body,
    actor: Option<Name>,
}

/// Why the host does not carry out an intent.
enum Declined {
    /// The instance is told, with a code, a status and a text.
    Refused(&'static str, i64, String),
    Stop(Stop),
}

impl Declined {
    fn unprocessable(code: &'static str, detail: impl ToString) -> Self {
        Self::Refused(code, 422, detail.to_string())
    }
}

impl From<Stop> for Declined {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

impl Instance {
    pub fn records(&self) -> impl DoubleEndedIterator<Item = &Record> {
        self.journal.iter().map(|taken| &taken.record)
    }

    /// Where in this instance's process an error arose.
    pub fn locate(&self, origin: &Origin, message: impl Into<String>) -> Related {
        let node = self.program.document.node(origin.node);
        let span = origin.eval.as_ref().map_or_else(|| node.focus(), |error| node.span_within(error.range()));
        Related { span, message: message.into() }
    }
}

impl<'a> World<'a> {
    pub fn new(deployment: &'a Deployment, tested: Arc<Program>, clock: Instant, id_prefix: Name) -> Self {
        Self {
            deployment,
            clock,
            calendars: deployment.calendars.clone(),
            settings: deployment.default_settings(&tested).clone(),
            tested,
            principals: Arc::default(),
            instances: Vec::new(),
            tasks: Vec::new(),
            polls: Vec::new(),
            approvals: Vec::new(),
            requests: Vec::new(),
            events: Vec::new(),
            strays: Vec::new(),
            rule_decisions: Vec::new(),
            memos: Vec::new(),
            id_prefix,
            ids: 0,
            inputs: 0,
            work: 0,
            queue: VecDeque::new(),
        }
    }

    /// How many inputs its instances have been fed.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// Replaces the saved settings. Instances see the change at their next input.
    pub fn save_settings(&mut self, values: &Json) -> Result<(), Stop> {
        let checked = self.deployment.checked;
        if let Some(refusal) = checked.package.refuse_settings(values, &checked.catalog) {
            let message = format!("the settings are refused with `{}`: {}", refusal.code, refusal.message);
            return Err(Stop { actual: refusal.details, ..Stop::new(message) });
        }
        self.settings = Arc::new(checked.package.effective_settings(values));
        Ok(())
    }

    /// Whether `person` is this candidate, or is listed as a holder of its role.
    pub fn is_or_holds(&self, person: &str, candidate: &Candidate) -> bool {
        let holds =
            |role| self.principals.get(role).is_some_and(|holders| holders.iter().any(|holder| &**holder == person));
        candidate.to_string() == person || matches!(candidate, Candidate::Role(role) if holds(role))
    }

    fn next_id(&mut self, kind: &str) -> Id {
        self.ids += 1;
        Uuid::new_v5(&ID_NAMESPACE, format!("{}:{kind}:{}", self.id_prefix, self.ids).as_bytes()).to_string().into()
    }

    fn create(&mut self, program: Arc<Program>, key: Name, parent: Option<(usize, Id)>) -> usize {
        let id = self.next_id("instance");
        let revision = Revision::default();
        self.instances.push(Instance { id, key, program, revision, parent, state: None, journal: Vec::new() });
        self.instances.len() - 1
    }

    /// A process of a required package sees that package's defaults.
    pub(super) fn settings_of(&self, program: &Program) -> &Arc<Json> {
        if self.deployment.checked.programs.contains_key(&program.key) {
            &self.settings
        } else {
            self.deployment.default_settings(program)
        }
    }

    fn send(&mut self, instance: usize, body: Body, actor: Option<Name>) {
        self.queue.push_back(Queued { instance, body, actor });
    }

    /// Feeds the queued inputs, and the answers that they cause, until none is left.
    fn settle(&mut self, answers: &mut dyn Answers) -> Result<(), Stop> {
        while let Some(Queued { instance, body, actor }) = self.queue.pop_front() {
            self.inputs += 1;
            if self.inputs > MAX_INPUTS {
                return Err(Stop::new(format!(
                    "the scenario takes more than {MAX_INPUTS} inputs; does a process go round in circles?"
                )));
            }
            if self.work > engine::MAX_WORK {
                return Err(refused(&self.instances[instance], Refusal::overworked("the scenario")));
            }
            self.feed(instance, Input { body, at: self.clock, actor_id: actor }, answers)?;
        }
        Ok(())
    }

    fn feed(&mut self, index: usize, input: Input, answers: &mut dyn Answers) -> Result<(), Stop> {
        let program = self.instances[index].program.clone();
        let mut before = self.instances[index].state.take().map(Arc::unwrap_or_clone);
        let (calendars, settings) = (self.calendars.clone(), self.settings_of(&program).clone());
        let context = Context { calendars: &calendars, settings: &settings, revision: self.instances[index].revision };
        let definition = (&program.key, *program.spec.version);
        let (after, record) = match engine::step_as(definition, &program, before.as_mut(), &input, &context) {
            Ok(taken) => taken,
            Err(refusal) => {
                self.instances[index].state = before.map(Arc::new);
                return Err(refused(&self.instances[index], refusal));
            }
        };
        self.work += record.work;
        let taken = Taken { number: self.inputs, written: written(&record, &after.data), record, calendars, settings };
        let (taken, after) = (Arc::new(taken), Arc::new(after));
        self.instances[index].state = Some(after.clone());
        self.instances[index].journal.push(taken.clone());
        for intent in &taken.record.intents {
            self.carry_out(index, intent, answers)?;
        }
        self.publish(
            index,
            published::Transition { before, after: after.without_data(), taken, approvals: self.approvals.len() },
        );
        if let Body::Approval(vote) = &input.body {
            self.ask_next(&after, vote.activity_id.as_deref());
        }
        Ok(())
    }

    fn carry_out(&mut self, instance: usize, intent: &Intent, answers: &mut dyn Answers) -> Result<(), Stop> {
        let (activity, result) = match intent {
            Intent::CreateTask(request) => (&request.activity_id, self.create_task(instance, request, answers)),
            Intent::RequestApprovals(request) => (&request.activity_id, self.request_approvals(instance, request)),
            Intent::InvokeSkill(request) => (&request.activity_id, self.invoke_skill(instance, request, answers)),
            Intent::StartChild(request) => (&request.activity_id, self.start_child(instance, request)),
            Intent::Recall { activity_id, question, .. } => {
                let input = serde_json::json!(question);
                return self.request(instance, activity_id, &question.element, Recipient::Memory, input, answers);
            }
            _ => {
                self.note(instance, intent);
                return Ok(());
            }
        };
        match result {
            Ok(()) => {}
            Err(Declined::Stop(stop)) => return Err(stop),
            Err(Declined::Refused(code, status, detail)) => {
                let failure = IntentFailure {
                    activity_id: Some(activity.clone()),
                    intent: Some(intent.name().into()),
                    code: Some(code.into()),
                    status: Some(status),
                    detail: Some(detail.into()),
                };
                self.send(instance, Body::IntentFailed(failure), None);
            }
        }
        Ok(())
    }

    /// The intents that cannot be refused. Timers are read from the instances' states.
    fn note(&mut self, instance: usize, intent: &Intent) {
        match intent {
            Intent::Remember(memo) => self.memos.push((instance, Arc::new((**memo).clone()))),
            Intent::CancelTask { activity_id, .. } => {
                self.open_task(activity_id).into_iter().for_each(|task| task.state = TaskState::Cancelled)
            }
            Intent::ReassignTask { activity_id, assign, .. } => {
                if let (Ok(assignee), Some(task)) = (self.resolve(assign), self.open_task(activity_id)) {
                    task.assignee = assignee;
                }
            }
            Intent::CloseApprovals { activity_id, .. } => self.close_approvals(activity_id),
            Intent::CancelChild { activity_id, reason, .. } => self.cancel_child(activity_id, *reason),
            Intent::Complete { .. } => self.report_to_parent(instance),
            _ => {}
        }
    }

    /// The first candidate that exists. If none does, the first names the refusal.
    fn resolve(&self, chain: &[Candidate]) -> Result<Candidate, Declined> {
        let declared = |kind, key: &str| self.deployment.checked.catalog.get(kind, key).is_some();
        let exists = |candidate: &&Candidate| match candidate {
            Candidate::Principal(_) => true,
            Candidate::Agent(key) => declared(Kind::Agent, key),
            Candidate::Role(slug) => declared(Kind::Role, slug) || self.principals.contains_key(slug),
        };
        chain.iter().find(exists).cloned().ok_or_else(|| match chain.first() {
            Some(Candidate::Agent(key)) => {
                Declined::unprocessable("unknown_agent", format!("there is no agent `{key}`"))
            }
            Some(other) => Declined::unprocessable(
                "unknown_role",
                format!("no package declares `{other}`, and `given.principals` does not list it"),
            ),
            None => Declined::unprocessable("invalid_assignment", "the assignment names nobody"),
        })
    }
}

fn written(record: &Record, data: &Json) -> Json {
    let paths = record.decisions.iter().flat_map(|decision| match &decision.kind {
        Decided::DataSet { fields } => &fields[..],
        _ => &[],
    });
    paths.filter_map(|path| path.split('.').next()).map(|root| (root, data[root].clone())).collect()
}

fn refused(instance: &Instance, refusal: Refusal) -> Stop {
    let related = refusal.origin.iter().map(|origin| instance.locate(origin, "here")).collect();
    Stop { status: Status::Error, related, ..Stop::new(refusal.message) }
}
