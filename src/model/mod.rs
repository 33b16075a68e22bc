//! The typed objects, a file per kind. Each file is also the one statement of that kind's shape.

pub mod agent;
pub mod calendar;
pub mod common;
pub mod connection;
pub mod invariants;
pub mod knowledge;
pub mod manifest;
pub mod organisation;
pub mod process;
pub mod rule;
pub mod scenario;
pub mod screen;
pub mod settings;
pub mod skill;
pub mod task_type;

use std::sync::Arc;

use crate::json::Json;
use crate::shape::*;
use crate::yaml::Node;
use common::{RULE_KEY, SHORT_SLUG, SLUG, TYPE_KEY};

pub const API_VERSION: &str = "taimen.ai/v1";

const ANY_KEY: Shape = text(1, 200);

/// States, for each kind, its conventional folder and the shapes of its `key` and `spec`.
macro_rules! kinds {
    ($($kind:ident = $name:literal in $folder:literal: $key:expr, $spec:expr;)*) => {
        words! {
            pub enum Kind { $($kind = $name),* }
        }

        impl Kind {
            /// Where files of this kind usually are; empty for those that stand alone.
            pub fn folder(self) -> &'static str {
                [$($folder),*][self as usize]
            }

            /// Whether objects of this kind are published one by one, unlike screens and manifests.
            pub fn is_in_catalog(self) -> bool {
                self < Self::View
            }

            pub fn key_shape(self) -> &'static Shape {
                const SHAPES: &[Shape] = &[$($key),*];
                &SHAPES[self as usize]
            }

            pub fn spec_shape(self) -> &'static Shape {
                const SHAPES: &[Shape] = &[$($spec),*];
                &SHAPES[self as usize]
            }
        }

        /// A whole file of any kind. The loader judges the envelope itself, with codes of its own.
        pub const OBJECT_FILE: Shape = object! {
            /// The version of the format.
            required "apiVersion": Shape::Words(&[API_VERSION]),
            /// What the file describes. Folder and file names are only convention.
            required "kind": Kind::SHAPE,
            /// The name by which other objects refer to this one.
            required "key": ANY_KEY.declares(Sort::Object),
            /// The object itself.
            required "spec": OBJECT;
            also: &[$(when(&[(
                Condition::Is(&["kind"], &[$name]),
                object! { optional "key": $key, optional "spec": $spec; others: Some(&Shape::Any) },
            )])),*]
        };
    };
}

// The catalog kinds come first, in installation order.
kinds! {
    KnowledgePack = "KnowledgePack" in "knowledge-packs": knowledge::PACK_NAME, knowledge::KNOWLEDGE_PACK;
    WorkspaceType = "WorkspaceType" in "workspace-types": TYPE_KEY, organisation::WORKSPACE_TYPE;
    Capability = "Capability" in "capabilities": ANY_KEY, organisation::CAPABILITY;
    ConnectionType = "ConnectionType" in "connection-types": SHORT_SLUG, connection::CONNECTION_TYPE;
    Role = "Role" in "roles": SLUG, organisation::ROLE;
    Skill = "Skill" in "skills": ANY_KEY, skill::Skill::SHAPE;
    ArtifactType = "ArtifactType" in "artifact-types": TYPE_KEY, task_type::ArtifactType::SHAPE;
    TaskType = "TaskType" in "task-types": TYPE_KEY, task_type::TaskType::SHAPE;
    Agent = "Agent" in "agents": SLUG, agent::Agent::SHAPE;
    ProjectTemplate = "ProjectTemplate" in "project-templates": TYPE_KEY, organisation::PROJECT_TEMPLATE;
    Calendar = "Calendar" in "calendars": TYPE_KEY, calendar::CalendarSpec::SHAPE;
    Process = "Process" in "processes": TYPE_KEY, process::Process::SHAPE;
    WorkRule = "WorkRule" in "rules": RULE_KEY, rule::WorkRule::SHAPE;
    NotificationRule = "NotificationRule" in "notification-rules": RULE_KEY, rule::NOTIFICATION_RULE;
    View = "View" in "views": TYPE_KEY, screen::VIEW;
    Component = "Component" in "components": TYPE_KEY, screen::COMPONENT;
    Package = "Package" in "": TYPE_KEY, manifest::Manifest::SHAPE;
    Installation = "Installation" in "": ANY_KEY, manifest::INSTALLATION;
}

/// The decoded `spec` of an object.
#[derive(Clone, Debug)]
pub enum Spec {
    Process(Arc<process::Process>),
    Calendar(Arc<calendar::CalendarSpec>),
    TaskType(Arc<task_type::TaskType>),
    ArtifactType(Arc<task_type::ArtifactType>),
    Skill(Arc<skill::Skill>),
    Agent(Arc<agent::Agent>),
    WorkRule(Arc<rule::WorkRule>),
    /// A kind that nothing executes; its checks read the tree.
    Other,
}

impl Spec {
    pub fn decode(kind: Kind, node: Node) -> Self {
        match kind {
            Kind::Process => Self::Process(Decode::decode(node)),
            Kind::Calendar => Self::Calendar(Decode::decode(node)),
            Kind::TaskType => Self::TaskType(Decode::decode(node)),
            Kind::ArtifactType => Self::ArtifactType(Decode::decode(node)),
            Kind::Skill => Self::Skill(Decode::decode(node)),
            Kind::Agent => Self::Agent(Decode::decode(node)),
            Kind::WorkRule => Self::WorkRule(Decode::decode(node)),
            _ => Self::Other,
        }
    }
}

/// The files of `schema/`, by name.
pub fn schemas() -> [(&'static str, Json); 4] {
    let scenario = &scenario::ScenarioFile::SHAPE;
    [
        ("object.schema.json", json_schema("An object of a Taimen package", Dialect::Plain, &OBJECT_FILE)),
        ("test.schema.json", json_schema("A scenario of a Taimen package", Dialect::Plain, scenario)),
        (
            "invariants.schema.json",
            json_schema("The invariants of a Taimen package", Dialect::Plain, &invariants::InvariantsFile::SHAPE),
        ),
        ("scenario.schema.json", json_schema("An extended scenario of a Taimen package", Dialect::Extended, scenario)),
    ]
}
