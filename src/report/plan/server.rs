//! What a server's plan of one package says, row by row.

use super::{Rows, Sign};
use crate::plan::{Group, MovedDeadline};
use crate::remote::api::{CoreChange, CoreDeadline, CoreGroup, CorePlan, CoreProcess};
use crate::suggest::listing;

pub(super) fn rows(plan: &CorePlan) -> Rows {
    let mut rows = Rows::default();
    for change in &plan.changes {
        rows.core_change(change);
        let is_changed_process = change.kind == "Process" && change.action != "create";
        plan.processes
            .iter()
            .filter(|it| is_changed_process && it.key == change.key)
            .for_each(|it| rows.core_process(it));
        rows.gap();
    }
    if let Some(settings) = &plan.settings {
        let added = settings.added.iter().map(|setting| (&*setting.path, setting.default.as_ref()));
        let removed = settings.removed.iter().map(|setting| {
            let is_saved = !setting.saved.is_null() && setting.saved != false;
            format!("{}{}", setting.path, if is_saved { ", which has a saved value" } else { "" })
        });
        rows.settings(added, removed, settings.uischema_changed);
        for setting in &settings.incompatible {
            let code = setting.code.as_ref().map(|code| format!(" ({code})")).unwrap_or_default();
            rows.add(Sign::Alert, 0, format!("the saved value of setting {} no longer fits{code}", setting.path));
        }
    }
    rows.or_no_changes();
    for regulation in &plan.regulation_coverage {
        let (name, uncovered) = (&regulation.document, listing(regulation.uncovered.iter().map(String::as_str)));
        match regulation.found {
            false => rows.add(Sign::Alert, 0, format!("Regulation `{name}` is not found")),
            true if uncovered.is_empty() => rows.add(Sign::None, 0, format!("Regulation `{name}` is covered")),
            true => rows.add(Sign::Alert, 0, format!("Regulation `{name}`: nothing covers {uncovered}")),
        }
    }
    rows.outside(plan.outside.iter().map(|object| (&*object.kind, &*object.key)).collect());
    plan.plan_hash.iter().for_each(|hash| rows.add(Sign::None, 0, format!("Plan hash: {hash}")));
    rows.gap();
    rows
}

impl Rows {
    fn core_change(&mut self, CoreChange { kind, key, action, renamed_from, fields, deprecates }: &CoreChange) {
        let (applied, kept): (Vec<_>, Vec<_>) = fields.iter().partition(|field| field.applies != Some(false));
        if action == "unchanged" && !kept.is_empty() {
            self.add(Sign::None, 0, format!("{kind} {key} stays as it is"));
        } else if action == "unchanged" || !self.object(kind, key, action, renamed_from.as_deref()) {
            return;
        } else {
            self.fields(kind, applied.iter().map(|field| (name(&field.path), &field.before, &field.after)));
        }
        for field in applied.iter().filter(|field| field.owner.as_deref() == Some("console")) {
            self.add(Sign::Alert, 1, format!("{} was edited in the console, and is overwritten", name(&field.path)));
        }
        for field in kept {
            self.add(Sign::Alert, 1, format!("{} was edited in the console, and is kept", name(&field.path)));
        }
        deprecates.iter().flatten().for_each(|it| self.add(Sign::None, 1, format!("Version {it} will be deprecated.")));
    }

    fn core_process(&mut self, process: &CoreProcess) {
        let group = |&CoreGroup { version, open, fate, migration_required }: &CoreGroup| Group {
            version,
            open,
            fate,
            migration_required,
            stands_on: None,
            blocked: Vec::new(),
        };
        self.groups(&process.instances.iter().map(group).collect::<Vec<_>>());
        // A server does not give the keys of instances.
        let deadline = |it: &CoreDeadline| MovedDeadline {
            instance_id: it.instance_id.as_str().into(),
            instance_key: it.instance_id.as_str().into(),
            element: it.element.as_deref().map(Into::into),
            previous_due_at: it.previous_due_at,
            due_at: it.due_at,
            breached: it.breached,
        };
        let deadlines: Vec<_> = process.deadlines.iter().map(deadline).collect();
        self.deadlines(&deadlines, process.deadlines_total.max(deadlines.len()));
        if let Some(behaviour) = process.behaviour.as_ref().filter(|behaviour| behaviour.replayed > 0) {
            self.replayed(behaviour.replayed, behaviour.diverged);
            behaviour.instance_ids.iter().for_each(|id| self.add(Sign::Changed, 1, format!("`{id}`")));
        }
    }
}

fn name(path: &str) -> &str {
    path.strip_prefix("/spec/").unwrap_or(path)
}
