//! Task types and work rules, simulated in memory.
//!
//! A [`World`] is pure and cloneable. Its host acts in it as people would, then lets it [settle](World::settle), which
//! asks the host for the answers of skills. An act that is refused changes nothing.

mod action;
mod artifact;
mod attempt;
mod call;
mod expression;
mod gate;
mod moves;
mod people;
mod refusal;
pub mod rule;
mod task;

use std::collections::BTreeMap;
use std::sync::Arc;

use uuid::Uuid;

pub use artifact::{Artifact, ArtifactId, Content, NewArtifact};
pub use attempt::{Attempt, AttemptState, Check, CheckResult, CheckSource, Evidence, Test, Wait};
pub use call::{Answer, Call, CallId, CallState};
pub use gate::{Approver, Gate, GateId, Verdict};
pub use people::{AGENT_PREFIX, People, Principal, PrincipalId, ROLE_PREFIX};
pub use refusal::{Reason, Refusal};
pub use task::{Assignee, NewTask, Task, TaskId};

use crate::finding::Finding;
use crate::json::Json;
use crate::model::task_type::{Criterion, TaskType};
use crate::package::Catalog;
use crate::time::Instant;

const MAX_ROUNDS: usize = 50;

/// Judges the criteria that a task is filed with. That is the checker's work, so the host lends it.
pub type CriteriaReader = fn(&Catalog, &TaskType, &Json) -> Result<Vec<Criterion>, Box<Finding>>;

#[derive(Clone, Debug)]
pub struct World {
    /// What has been published.
    pub catalog: Arc<Catalog>,
    /// No timeout ever expires, so the clock only shows in texts.
    pub clock: Instant,
    pub people: People,
    /// Like the next lists, in the order of creation, which their ids count.
    pub tasks: Vec<Task>,
    pub artifacts: Vec<Artifact>,
    pub gates: Vec<Gate>,
    pub calls: Vec<Call>,
    pub evaluations: Vec<rule::Evaluation>,
    /// What happened, and why.
    pub log: Vec<Entry>,
    /// The outcomes whose reactions wait for calls.
    outcomes: Vec<action::Outcome>,
    /// The tasks that `ensureWork` filed, by key.
    ensured: BTreeMap<String, TaskId>,
    /// The newest task that a rule filed under each key. These keys are apart from the others.
    deduplicated: BTreeMap<String, TaskId>,
    /// How many public ids have been given out.
    numbers: usize,
    read_criteria: CriteriaReader,
}

/// One line of the log.
#[derive(Clone, Debug)]
pub struct Entry {
    pub task: Option<TaskId>,
    pub text: String,
    /// Something was refused, failed or left out, with nobody there to be told.
    pub is_setback: bool,
}

macro_rules! indexed {
    ($($id:ident: $item:ident in $list:ident;)*) => {$(
        impl std::ops::Index<$id> for World {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0]
            }
        }

        impl std::ops::IndexMut<$id> for World {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0]
            }
        }
    )*};
}

indexed! {
    TaskId: Task in tasks;
    ArtifactId: Artifact in artifacts;
    GateId: Gate in gates;
    CallId: Call in calls;
}

/// The same id for the same thing in every run.
fn id_of(kind: &str, name: impl std::fmt::Display) -> Uuid {
    Uuid::new_v5(&Uuid::NAMESPACE_OID, format!("{kind}:{name}").as_bytes())
}

/// The one workspace of a world.
pub fn workspace() -> Uuid {
    id_of("workspace", "scenario")
}

/// A time as these parts of the platform write it.
fn time_text(time: Instant) -> String {
    time.to_string().replace('Z', "+00:00")
}

/// The first `limit` characters.
fn cut(text: &str, limit: usize) -> String {
    text.chars().take(limit).collect()
}

impl World {
    /// The catalog's roles and agents join `people`.
    pub fn new(catalog: Arc<Catalog>, mut people: People, clock: Instant, read_criteria: CriteriaReader) -> Self {
        people.admit(&catalog);
        Self {
            catalog,
            clock,
            people,
            tasks: Vec::new(),
            artifacts: Vec::new(),
            gates: Vec::new(),
            calls: Vec::new(),
            evaluations: Vec::new(),
            log: Vec::new(),
            outcomes: Vec::new(),
            ensured: BTreeMap::new(),
            deduplicated: BTreeMap::new(),
            numbers: 0,
            read_criteria,
        }
    }

    /// Does all that the platform would do on its own. Only the attempts of the tasks `verified` advance.
    ///
    /// `answer` is asked once about each call; `None` leaves it pending.
    pub fn settle<Stop>(
        &mut self,
        verified: &[TaskId],
        mut answer: impl FnMut(&Call) -> Result<Option<Answer>, Stop>,
    ) -> Result<(), Stop> {
        for _ in 0..MAX_ROUNDS {
            let logged = self.log.len();
            for call in (0..self.calls.len()).map(CallId) {
                if self[call].state == CallState::Queued {
                    self[call].state = CallState::Pending;
                    match answer(&self[call])? {
                        Some(answer) => self.answer(call, answer),
                        None => self.note_setback(self[call].task, format!("`{}` gets no answer", self[call].skill)),
                    }
                }
            }
            self.resume_rules();
            self.run_reactions();
            verified.iter().for_each(|&task| self.advance_attempt(task));
            // Every change is logged.
            if self.log.len() == logged {
                break;
            }
        }
        Ok(())
    }

    fn note(&mut self, task: impl Into<Option<TaskId>>, text: String) {
        self.log.push(Entry { task: task.into(), text, is_setback: false });
    }

    fn note_setback(&mut self, task: impl Into<Option<TaskId>>, text: String) {
        self.log.push(Entry { task: task.into(), text, is_setback: true });
    }

    /// Undoes all of `act` if it is refused, except that a public id is never given out twice.
    fn atomically<T>(&mut self, act: impl FnOnce(&mut Self) -> Result<T, Refusal>) -> Result<T, Refusal> {
        let log = std::mem::take(&mut self.log);
        let (before, logged) = (self.clone(), log.len());
        self.log = log;
        act(self).inspect_err(|_| {
            self.log.truncate(logged);
            *self = Self { numbers: self.numbers, log: std::mem::take(&mut self.log), ..before };
        })
    }
}
