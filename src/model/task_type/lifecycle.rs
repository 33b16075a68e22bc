//! The statuses of a task type, and the moves between them.

use crate::shape::*;

pub const STATUS_KEY: Shape = text(1, 64).means(Meaning::Status);
pub const TRANSITIONS: Shape = list(&Transition::SHAPE, 0, MANY);

words! {
    /// What a status means to the platform.
    pub enum Category {
        Backlog = "backlog", Active = "active", Blocked = "blocked",
        TerminalSuccess = "terminal_success", TerminalCancelled = "terminal_cancelled",
    }
}

record! {
    /// The statuses of a task, and the moves between them.
    pub struct Lifecycle {
        /// The statuses.
        required statuses: At<Vec<TaskStatus>> = list(&TaskStatus::SHAPE, 1, 100),
        /// The allowed moves. A status that is not listed has none.
        optional transitions: Vec<Transition> = TRANSITIONS,
        /// The status of a new task.
        optional initial_status: At<Name> = STATUS_KEY,
        /// Where a claim moves the task, if that move is allowed.
        optional claim_status: Option<At<Name>> = STATUS_KEY,
        /// Where a release or a failed acceptance moves it back to.
        optional release_status: Option<At<Name>> = STATUS_KEY,
        /// Where completion moves it. Needed when several statuses are `terminal_success`.
        optional completion_status: Option<At<Name>> = STATUS_KEY,
    } + with { others: Some(&Shape::Any) }

    /// A status of a task.
    pub struct TaskStatus {
        /// Its key.
        required key: At<Name> = STATUS_KEY.declares(Sort::Status),
        /// What it means to the platform, whatever it is called.
        required category: At<Category>,
        /// The name that people see.
        optional display_name: Option<Name> = text(0, 200),
    } + with { others: Some(&Shape::Any) }

    /// The moves from one status.
    pub struct Transition {
        /// A status.
        required from: At<Name> = STATUS_KEY,
        /// The statuses that it may change to.
        required to: Vec<At<Name>> = list(&STATUS_KEY, 0, MANY),
    } + with { others: Some(&Shape::Any) }
}

impl Category {
    pub fn is_terminal(self) -> bool {
        matches!(self, Self::TerminalSuccess | Self::TerminalCancelled)
    }
}

impl Lifecycle {
    pub fn keys(&self) -> impl Iterator<Item = &str> + Clone {
        self.statuses.iter().map(|status| status.key.as_str())
    }

    pub fn status(&self, key: &str) -> Option<&TaskStatus> {
        self.statuses.iter().find(|status| status.key.as_str() == key)
    }

    pub fn successes(&self) -> impl Iterator<Item = &TaskStatus> + Clone {
        self.statuses.iter().filter(|status| *status.category == Category::TerminalSuccess)
    }

    /// Where completion leads.
    pub fn completion(&self) -> Option<&TaskStatus> {
        match &self.completion_status {
            Some(key) => self.status(key),
            None => self.successes().next(),
        }
    }

    pub fn exits(&self, from: &str) -> Option<&Transition> {
        self.transitions.iter().find(|transition| transition.from.as_str() == from)
    }

    pub fn allows(&self, from: &str, to: &str) -> bool {
        self.exits(from).is_some_and(|exits| exits.to.iter().any(|target| target.as_str() == to))
    }

    /// The other statuses that one may change to, by key, as the platform offers them.
    pub fn targets(&self, from: &str) -> Vec<&TaskStatus> {
        let others = self.statuses.iter().filter(|status| status.key.as_str() != from);
        let mut targets: Vec<_> = others.filter(|status| self.allows(from, &status.key)).collect();
        targets.sort_by_key(|status| status.key.as_str());
        targets
    }
}
