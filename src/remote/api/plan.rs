//! The plan that a server makes for a package.

use serde::Deserialize;

use super::{Answer, Client, Fault, Problem, Upload};
use crate::json::Json;
use crate::plan::Fate;
use crate::time::Instant;

#[derive(Clone, Copy)]
pub struct PlanRequest {
    pub replay_limit: u8,
    /// Whether the package's values replace those that were edited by hand.
    pub overwrite_console: bool,
}

/// Declares parts of a plan. An older server may lack the members after `;`.
macro_rules! parts {
    ($(pub struct $name:ident { $($field:ident: $type:ty),*; $($optional:ident: $inner:ty),* })*) => {$(
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name {
            $(pub $field: $type,)*
            $(#[serde(default)] pub $optional: $inner,)*
        }
    )*};
}

// Kinds and actions stay text, so that those of a newer server are shown too.
parts! {
    pub struct CorePlan {
        changes: Vec<CoreChange>;
        plan_hash: Option<String>, outside: Vec<Outside>, processes: Vec<CoreProcess>,
        regulation_coverage: Vec<Regulation>, settings: Option<CoreSettings>, problems: Vec<Problem>
    }
    pub struct CoreChange {
        kind: String, key: String, action: String;
        renamed_from: Option<String>, fields: Vec<CoreField>, deprecates: Option<Vec<Json>>
    }
    pub struct CoreField { path: String; before: Json, after: Json, owner: Option<String>, applies: Option<bool> }
    pub struct Outside { kind: String, key: String; }
    pub struct CoreProcess {
        key: String;
        behaviour: Option<Behaviour>, instances: Vec<CoreGroup>, deadlines: Vec<CoreDeadline>, deadlines_total: usize
    }
    pub struct Behaviour { replayed: usize, diverged: usize; instance_ids: Vec<String> }
    pub struct CoreGroup { version: i64, open: usize, fate: Fate; migration_required: bool }
    pub struct CoreDeadline {
        instance_id: String;
        element: Option<String>, previous_due_at: Option<Instant>, due_at: Option<Instant>, breached: bool
    }
    pub struct Regulation { document: String, found: bool; uncovered: Vec<String> }
    pub struct CoreSettings {
        ; added: Vec<CoreSetting>, removed: Vec<CoreSetting>, incompatible: Vec<CoreSetting>, uischema_changed: bool
    }
    pub struct CoreSetting { path: String; default: Option<Json>, saved: Json, code: Option<String> }
}

impl Client {
    pub fn plan(&self, upload: Upload, request: PlanRequest) -> Result<Answer<CorePlan>, Fault> {
        let upload = upload.with("replayLimit", Some(request.replay_limit));
        upload.with("overwriteConsole", request.overwrite_console.then_some(true)).send(self, "/packages:plan")
    }
}
