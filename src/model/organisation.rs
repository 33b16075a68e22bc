//! The small kinds that describe an organisation: roles, capabilities, workspaces and projects.

use super::common::*;
use super::task_type::{STATUS_KEY, TRANSITIONS};
use crate::shape::*;

pub const ROLE: Shape = object! {
    /// The name that people see.
    required "name": DISPLAY_NAME,
    /// What its holders do.
    optional "description": TEXT;
    name: "Role", doc: "A duty that work is assigned to, whoever holds it."
};

pub const CAPABILITY: Shape = object! {
    /// What it means to have it.
    optional "description": TEXT;
    name: "Capability", doc: "Something that an executor is able to do."
};

pub const WORKSPACE_TYPE: Shape = object! {
    /// The name that people see.
    required "displayName": DISPLAY_NAME,
    /// What such a workspace is for.
    optional "description": TEXT,
    /// The JSON Schema of its fields.
    optional "fieldSchema": SCHEMA,
    /// The types of the workspaces that it may hold.
    optional "allowedChildTypes": list(&text(1, 63).names("WorkspaceType"), 0, 100);
    name: "WorkspaceType", doc: "A kind of workspace, such as a department."
};

const VIEWS: Shape = list(&Shape::Any, 0, 50);

pub const PROJECT_TEMPLATE: Shape = object! {
    /// The name that people see.
    required "displayName": DISPLAY_NAME,
    /// What such a project is for.
    optional "description": TEXT,
    /// The JSON Schema of its fields.
    optional "fieldSchema": SCHEMA,
    /// Its statuses and the moves between them.
    optional "lifecycleSchema": object! {
        /// The statuses.
        required "statuses": list(&object! {
            /// Its key.
            required "key": STATUS_KEY.declares(Sort::Status),
            /// What it means to the platform.
            required "category": Shape::Words(&["planned", "active", "paused", "terminal_success", "terminal_cancelled"]),
            /// The name that people see.
            optional "displayName": text(0, 200);
            others: Some(&Shape::Any)
        }, 1, 100),
        /// The allowed moves.
        optional "transitions": TRANSITIONS,
        /// The status of a new project.
        optional "initialStatus": STATUS_KEY;
        others: Some(&Shape::Any)
    },
    /// The configuration that a new project starts with.
    optional "defaultConfig": object! {
        /// Its settings.
        optional "settings": OBJECT,
        /// Its views.
        optional "views": VIEWS,
        /// Its limits on agents.
        optional "governance": OBJECT,
        /// How it uses the knowledge base.
        optional "memory": OBJECT,
        /// What it takes over from its parent.
        optional "inheritance": OBJECT,
    },
    /// The views that a new project starts with.
    optional "defaultViews": VIEWS,
    /// The limits on agents that no project of this kind may loosen.
    optional "governanceSchema": object! {
        /// The most that an agent may do unasked.
        optional "maxAutonomyLevel": Shape::Any,
        /// A run needs an approval to start.
        optional "requireApprovalForRun": Shape::Bool,
        /// A task needs an approval to complete.
        optional "requireApprovalForCompletion": Shape::Bool,
        /// The priorities that tasks may have.
        optional "allowedTaskPriorities": STRINGS,
        /// The protocols that skills may use.
        optional "allowedSkillProtocols": STRINGS,
        /// The longest run.
        optional "maxRunDurationSeconds": NUMBER,
        /// The most actions in one run.
        optional "maxRunActions": NUMBER,
        /// The most runs at once.
        optional "maxConcurrentRuns": NUMBER,
        /// How widely what is learnt is shared.
        optional "memoryScopeSharing": Shape::Any,
    },
    /// How a new project uses the knowledge base.
    optional "memoryDefaults": OBJECT;
    name: "ProjectTemplate", doc: "The starting point of one kind of project."
};
