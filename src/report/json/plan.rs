//! The document of `plan`.

use serde_json::json;

use super::{problems, replay};
use crate::finding::Finding;
use crate::json::Json;
use crate::model::Kind;
use crate::plan::{Change, Field, Plan, Position, ProcessPlan};
use crate::report::Places;

const LISTED_DIVERGENCES: usize = 20;
const LISTED_DEADLINES: usize = 200;

/// One package gives an object, and several an array.
pub fn plans(plans: &[Plan]) -> Json {
    if let [only] = plans { plan(only) } else { plans.iter().map(plan).collect() }
}

/// Stands in for a plan that could not be made.
pub fn no_plan(findings: &[Finding], places: &Places) -> Json {
    json!({
        "ok": false, "package": null, "changes": [], "outside": [], "dropped": [], "processes": [], "positions": [],
        "settings": null, "problems": problems(findings, places),
    })
}

fn plan(plan: &Plan) -> Json {
    let places = Places::new(&plan.package.folder);
    let outside = plan.outside.iter().map(|(kind, key)| {
        let applier = if *kind == Kind::NotificationRule { "notification-service" } else { "installer" };
        json!({"kind": kind, "key": key, "appliedBy": applier})
    });
    let positions =
        plan.processes.iter().flat_map(|process| process.positions.iter().map(move |it| position(process, it)));
    json!({
        "ok": plan.is_ok(),
        "package": {"key": plan.package.key, "version": plan.package.manifest.version.value},
        "changes": plan.changes.iter().map(change).collect::<Json>(),
        "outside": outside.collect::<Json>(),
        "dropped": plan.dropped.iter().map(|(kind, key)| json!({"kind": kind, "key": key})).collect::<Json>(),
        "processes": plan.processes.iter().map(|planned| process(planned, &places)).collect::<Json>(),
        "positions": positions.collect::<Json>(),
        "settings": plan.settings,
        "problems": problems(&plan.problems, &places),
    })
}

fn change(change: &Change) -> Json {
    // Only a server knows of fields that were edited by hand.
    let field = |Field { name, before, after }: &Field| json!({"path": format!("/spec/{name}"), "before": before, "after": after, "owner": "package", "applies": true});
    json!({
        "kind": change.kind,
        "key": change.key,
        "action": change.action,
        "renamedFrom": change.renamed_from(),
        "fields": change.fields.iter().map(field).collect::<Json>(),
    })
}

fn process(process: &ProcessPlan, places: &Places) -> Json {
    let behaviour = process.behaviour.as_ref().map(|replayed| {
        let diverged = replayed.iter().filter(|instance| instance.divergence.is_some());
        let listed = || diverged.clone().take(LISTED_DIVERGENCES);
        json!({
            "replayed": replayed.len(),
            "diverged": diverged.clone().count(),
            "instanceIds": listed().map(|instance| &*instance.instance_id).collect::<Json>(),
            "instances": listed().map(|instance| replay::instance(instance, places)).collect::<Json>(),
        })
    });
    json!({
        "key": process.key,
        "fromVersion": process.from_version,
        "toVersion": process.to_version,
        "behaviour": behaviour,
        "instances": process.groups,
        "deadlines": process.deadlines.iter().take(LISTED_DEADLINES).collect::<Vec<_>>(),
        "deadlinesTotal": process.deadlines.len(),
    })
}

fn position(process: &ProcessPlan, position: &Position) -> Json {
    json!({
        "process": process.key,
        "version": process.from_version,
        "kind": position.standing,
        "element": position.element,
        "fate": position.fate,
        "blocked": position.obstacle,
        "proposedMap": position.proposed,
    })
}
