//! What the engine takes and gives, as types that serialise to the platform's journal.

mod decision;
mod entry;
mod event;
mod input;
mod intent;

use std::fmt;
use std::sync::Arc;

pub use decision::*;
pub use entry::*;
pub use event::*;
pub use input::*;
pub use intent::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::json::{self, Json};
use crate::shape::Name;
use crate::yaml::{Document, NodeId};

/// The id of an instance, an activity or a timer. The engine's own are UUIDs, but an input may name any text.
pub type Id = Name;

/// Dotted paths in the data, sorted.
pub type Paths = Arc<[String]>;

/// Candidates for a piece of work, in order of preference.
pub type Chain = Vec<Candidate>;

/// All that one input caused.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Record {
    pub seq: u64,
    pub input: Input,
    pub decisions: Vec<Decision>,
    pub intents: Vec<Intent>,
    /// Its share of [`super::MAX_WORK`].
    #[serde(skip)]
    pub work: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Candidate {
    Principal(Name),
    Role(Name),
    Agent(Name),
}

impl Candidate {
    /// Reads what [`Display`](fmt::Display) writes.
    pub fn parse(text: &str) -> Self {
        match text.split_once(':') {
            Some(("role", slug)) => Self::Role(slug.into()),
            Some(("agent", key)) => Self::Agent(key.into()),
            _ => Self::Principal(text.into()),
        }
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Principal(id) => f.write_str(id),
            Self::Role(slug) => write!(f, "role:{slug}"),
            Self::Agent(key) => write!(f, "agent:{key}"),
        }
    }
}

/// A part of the spec that the journal quotes as the author wrote it. It becomes JSON only when serialised.
#[derive(Clone)]
pub struct Declared {
    pub(super) document: Arc<Document>,
    pub node: NodeId,
}

impl Declared {
    pub fn to_json(&self) -> Json {
        let mut value = self.document.node(self.node).to_json();
        json::normalise_numbers(&mut value);
        value
    }
}

impl Serialize for Declared {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

impl PartialEq for Declared {
    fn eq(&self, other: &Self) -> bool {
        self.to_json() == other.to_json()
    }
}

impl fmt::Debug for Declared {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.to_json().fmt(f)
    }
}

/// A double that is written as an integer when it is whole.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Number(pub f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json::number(self.0).serialize(serializer)
    }
}

/// The platform reads null as it reads an absent member.
pub(super) fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

fn as_object<S: Serializer, T: Serialize>(members: &[(Name, T)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(members.iter().map(|(name, value)| (name, value)))
}
