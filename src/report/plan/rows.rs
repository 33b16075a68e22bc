//! What the plan of one package says, row by row.

use super::{Rows, Sign};
use crate::json::Json;
use crate::model::Kind;
use crate::plan::{
    Action, Change, ElementChange, ElementEdit, Fate, Group, MovedDeadline, Plan, ProcessDiff, ProcessPlan,
};
use crate::report::Places;
use crate::report::divergences::alike;
use crate::suggest::{count, listing};
use crate::time::Instant;

/// How many deadlines, and how many kinds of divergence, are shown of one process.
const SHOWN: usize = 10;

pub(super) fn of(plan: &Plan, exported: bool, places: &Places) -> Rows {
    let mut rows = Rows::default();
    for change in plan.changes.iter().filter(|change| change.action != Action::Unchanged) {
        rows.change(change);
        let planned = plan.processes.iter().find(|process| change.kind == Kind::Process && process.key == change.key);
        if let Some(process) = planned.filter(|_| change.action != Action::Create) {
            rows.positions(process);
            if exported {
                rows.instances(process);
                rows.behaviour(process, places);
            }
        }
        rows.gap();
    }
    if let Some(settings) = &plan.settings {
        let added = settings.added.iter().map(|setting| (&*setting.path, setting.default.as_ref()));
        rows.settings(added, settings.removed.iter().map(|setting| setting.path.clone()), settings.uischema_changed);
    }
    rows.or_no_changes();
    for (kind, key) in &plan.dropped {
        rows.add(
            Sign::Alert,
            0,
            format!("{} {key} has left the package, and stays on the server as it is", kind.name()),
        );
    }
    rows.outside(plan.outside.iter().map(|(kind, key)| (kind.name(), &**key)).collect());
    rows.gap();
    rows
}

impl Rows {
    pub(super) fn settings<'a>(
        &mut self,
        added: impl Iterator<Item = (&'a str, Option<&'a Json>)>,
        removed: impl Iterator<Item = String>,
        has_new_form: bool,
    ) {
        for (path, default) in added {
            let default = default.map(|value| format!(", by default {value}")).unwrap_or_default();
            self.add(Sign::Added, 0, format!("setting {path}{default}"));
        }
        removed.for_each(|path| self.add(Sign::Removed, 0, format!("setting {path}")));
        if has_new_form {
            self.add(Sign::Changed, 0, "the form of the settings");
        }
    }

    pub(super) fn or_no_changes(&mut self) {
        if self.0.is_empty() {
            self.add(Sign::None, 0, "No changes.");
        }
    }

    /// Kinds and keys, by kind.
    pub(super) fn outside(&mut self, objects: Vec<(&str, &str)>) {
        for alike in objects.chunk_by(|a, b| a.0 == b.0) {
            let keys = listing(alike.iter().map(|(_, key)| *key));
            self.add(Sign::None, 0, format!("Applied without comparing: {} {keys}", alike[0].0));
        }
    }

    pub(super) fn gap(&mut self) {
        if self.0.last().is_some_and(|row| !row.text.is_empty()) {
            self.add(Sign::None, 0, "");
        }
    }

    pub(super) fn heading(&mut self, text: String) {
        self.gap();
        self.add(Sign::None, 0, text);
    }

    /// Says whether the object's fields are worth showing. `action` is as JSON spells it.
    pub(super) fn object(&mut self, kind: &str, key: &str, action: &str, former: Option<&str>) -> bool {
        let (sign, fate) = match (action, former) {
            ("create", _) => (Sign::Added, "will be created".to_owned()),
            ("retire", _) => (Sign::Removed, "will be retired".to_owned()),
            ("restore", _) => (Sign::Added, "will be brought back from retirement".to_owned()),
            (_, Some(former)) => (Sign::Changed, format!("will take over from {former}")),
            _ => (Sign::Changed, "will be updated".to_owned()),
        };
        self.add(sign, 0, format!("{kind} {key} {fate}"));
        sign == Sign::Changed
    }

    pub(super) fn fields<'a>(&mut self, kind: &str, fields: impl Iterator<Item = (&'a str, &'a Json, &'a Json)>) {
        if kind != Kind::TaskType.name() {
            return fields.for_each(|(name, before, after)| self.compare(1, name, before, after));
        }
        fields.for_each(|(name, before, after)| self.compare_of_task_type(1, name, before, after));
        self.add(Sign::None, 1, "Existing tasks keep the version that they were created with.");
    }

    fn change(&mut self, change: &Change) {
        let (kind, former) = (change.kind.name(), change.renamed_from().map(|key| &**key));
        if !self.object(kind, &change.key, &spelling(change.action), former) {
            return;
        }
        if let Some(ProcessDiff { header: (before, after), elements }) = ProcessDiff::of(change) {
            self.compare(1, "", &before, &after);
            return elements.iter().for_each(|element| self.element(element));
        }
        self.fields(kind, change.fields.iter().map(|field| (&*field.name, &field.before, &field.after)));
    }

    fn element(&mut self, ElementChange { kind, id, edit }: &ElementChange) {
        match edit {
            ElementEdit::Added(place) => self.add(Sign::Added, 1, format!("{kind} `{id}`, {place}")),
            ElementEdit::Removed => self.add(Sign::Removed, 1, format!("{kind} `{id}`")),
            ElementEdit::Changed { former, moved, before, after } => {
                let former = former.as_ref().map(|former| format!(", formerly `{former}`")).unwrap_or_default();
                let moved = moved.as_ref().map(|place| format!(", now {place}")).unwrap_or_default();
                self.add(Sign::Changed, 1, format!("{kind} `{id}`{former}{moved}"));
                self.compare(2, "", before, after);
            }
        }
    }

    fn positions(&mut self, process: &ProcessPlan) {
        let (Some(first), Some(version)) = (process.positions.first(), process.from_version) else { return };
        let refused = process.positions.iter().filter(|position| position.obstacle.is_some()).count();
        let all = count(process.positions.len(), "position");
        self.heading(format!("Instances of version {version} {}.", fate(first.fate)));
        match refused {
            _ if first.fate == Fate::Pin => {}
            0 => self.add(Sign::None, 1, format!("{all} at which one can wait, and none is refused")),
            _ => self.add(Sign::Alert, 1, format!("{all} at which one can wait, and {refused} would be refused")),
        }
    }

    fn instances(&mut self, process: &ProcessPlan) {
        self.groups(&process.groups);
        self.deadlines(&process.deadlines, process.deadlines.len());
    }

    /// A server lists only the first of the `total`.
    pub(super) fn deadlines(&mut self, listed: &[MovedDeadline], total: usize) {
        if listed.is_empty() {
            return;
        }
        let mut deadlines: Vec<_> = listed.iter().collect();
        deadlines.sort_by_key(|deadline| !deadline.breached);
        let breached = deadlines.iter().filter(|deadline| deadline.breached).count();
        let least = if total > listed.len() { "at least " } else { "" };
        self.heading(format!("Deadlines: {total} recounted, {least}{breached} of them already breached"));
        deadlines.iter().take(SHOWN).for_each(|deadline| self.deadline(deadline));
        self.more(total);
    }

    fn more(&mut self, total: usize) {
        if total > SHOWN {
            self.add(Sign::None, 1, format!("and {} more", total - SHOWN));
        }
    }

    pub(super) fn groups(&mut self, groups: &[Group]) {
        self.heading(format!("Open instances: {}", groups.iter().map(|group| group.open).sum::<usize>()));
        groups.iter().for_each(|group| self.group(group));
    }

    fn group(&mut self, group: &Group) {
        let sign = if group.migration_required { Sign::Alert } else { Sign::None };
        let ids = listing(group.stands_on.iter().flatten().map(|id| &**id));
        let standing = if ids.is_empty() { ids } else { format!("; they stand on {ids}") };
        let fate = if group.migration_required { "the plan is refused for them" } else { fate(group.fate) };
        self.add(sign, 1, format!("version {} ({} open): {fate}{standing}", group.version, group.open));
        for (obstacle, keys) in group.obstacles() {
            self.add(Sign::Alert, 2, format!("{}: {obstacle}", listing(keys)));
        }
    }

    fn deadline(&mut self, deadline: &MovedDeadline) {
        let shown = |moment: Option<Instant>| moment.map_or("none".to_owned(), |moment| moment.to_string());
        let subject = deadline.element.as_ref().map_or("the whole case".to_owned(), |step| format!("`{step}`"));
        let (sign, note) = if deadline.breached { (Sign::Alert, ", already breached") } else { (Sign::Changed, "") };
        let (before, after) = (shown(deadline.previous_due_at), shown(deadline.due_at));
        self.add(sign, 1, format!("{subject} of `{}`: {before} -> {after}{note}", deadline.instance_key));
    }

    pub(super) fn replayed(&mut self, all: usize, diverged: usize) {
        self.heading(format!("Behaviour: {} replayed, {diverged} would have gone otherwise", count(all, "instance")));
    }

    fn behaviour(&mut self, process: &ProcessPlan, places: &Places) {
        let Some(replayed) = process.behaviour.as_ref().filter(|replayed| !replayed.is_empty()) else { return };
        let diverged = replayed.iter().filter(|instance| instance.divergence.is_some()).count();
        self.replayed(replayed.len(), diverged);
        let groups = alike(replayed);
        for group in groups.iter().take(SHOWN) {
            self.add(Sign::Changed, 1, format!("{}: {}", places.of(&group.divergence.span), group.summary));
            group.notes().iter().for_each(|note| self.add(Sign::None, 2, note));
        }
        self.more(groups.len());
    }
}

pub(super) fn spelling(action: Action) -> String {
    crate::json::text(serde_json::json!(action))
}

fn fate(fate: Fate) -> &'static str {
    match fate {
        Fate::Pin => "stay pinned to their version",
        Fate::Migrate => "move to the new version",
        Fate::Unaffected => "stay on their version, as no migration leads from it",
    }
}
