//! An exported instance, made ready for a scenario to go on with.

use std::collections::HashMap;
use std::sync::Arc;

use super::RawLine;
use crate::engine::{Id, Revision, State};
use crate::json::Json;
use crate::program::Program;

/// By the ids that scenarios name: the instance, or why it cannot go on.
pub type Resumable = HashMap<Id, Result<Resumed, String>>;

#[derive(Debug)]
pub struct Resumed {
    /// The process as its package has it now.
    pub program: Arc<Program>,
    pub state: State,
    pub revision: Revision,
    /// The version that it has just been carried from. It has yet to take the input `migrated`.
    pub migrated_from: Option<i64>,
    /// Those that its last record names.
    pub settings: Option<Json>,
    /// By activity, the intent that opened it: a state does not say who is to vote, or what a skill was given.
    pub intents: HashMap<Id, Json>,
    /// Each with the activity that waits for it.
    pub children: Vec<(Id, Resumed)>,
}

impl RawLine<'_> {
    /// The instance and the activity that a child's key names.
    pub fn parent(&self) -> Option<(&str, &str)> {
        self.instance_key.split_once('/')
    }

    /// See [`Resumed::intents`].
    pub fn opening_intents(&self) -> HashMap<Id, Json> {
        let lists = self.journal.iter().map(|entry| serde_json::from_str::<Vec<Json>>(entry.intents.get()));
        let mut opening = HashMap::new();
        for intent in lists.flatten().flatten() {
            if let Some(activity) = intent["activityId"].as_str() {
                opening.entry(activity.into()).or_insert(intent);
            }
        }
        opening
    }
}
