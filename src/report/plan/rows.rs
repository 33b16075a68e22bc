//! What the plan of one package says, row by row.

use super::{Rows, Sign};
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
        for setting in &settings.added {
            let default = setting.default.as_ref().map(|value| format!(", by default {value}")).unwrap_or_default();
            rows.add(Sign::Added, 0, format!("setting {}{default}", setting.path));
        }
        settings.removed.iter().for_each(|setting| rows.add(Sign::Removed, 0, format!("setting {}", setting.path)));
        if settings.uischema_changed {
            rows.add(Sign::Changed, 0, "the form of the settings");
        }
    }
    if rows.0.is_empty() {
        rows.add(Sign::None, 0, "No changes.");
    }
    for (kind, key) in &plan.dropped {
        rows.add(
            Sign::Alert,
            0,
            format!("{} {key} has left the package, and stays on the server as it is", kind.name()),
        );
    }
    for objects in plan.outside.chunk_by(|a, b| a.0 == b.0) {
        let keys = listing(objects.iter().map(|(_, key)| &**key));
        rows.add(Sign::None, 0, format!("Applied without comparing: {} {keys}", objects[0].0.name()));
    }
    rows.gap();
    rows
}

impl Rows {
    fn gap(&mut self) {
        if self.0.last().is_some_and(|row| !row.text.is_empty()) {
            self.add(Sign::None, 0, "");
        }
    }

    fn heading(&mut self, text: String) {
        self.gap();
        self.add(Sign::None, 0, text);
    }

    fn change(&mut self, change: &Change) {
        let subject = format!("{} {}", change.kind.name(), change.key);
        match (change.action, change.renamed_from()) {
            (Action::Create, _) => return self.add(Sign::Added, 0, format!("{subject} will be created")),
            (Action::Retire, _) => return self.add(Sign::Removed, 0, format!("{subject} will be retired")),
            (_, Some(former)) => self.add(Sign::Changed, 0, format!("{subject} will take over from {former}")),
            _ => self.add(Sign::Changed, 0, format!("{subject} will be updated")),
        }
        if let Some(ProcessDiff { header: (before, after), elements }) = ProcessDiff::of(change) {
            self.compare(1, "", &before, &after);
            return elements.iter().for_each(|element| self.element(element));
        }
        for field in &change.fields {
            match change.kind {
                Kind::TaskType => self.compare_of_task_type(1, &field.name, &field.before, &field.after),
                _ => self.compare(1, &field.name, &field.before, &field.after),
            }
        }
        if change.kind == Kind::TaskType {
            self.add(Sign::None, 1, "Existing tasks keep the version that they were created with.");
        }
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
        self.heading(format!("Open instances: {}", process.groups.iter().map(|group| group.open).sum::<usize>()));
        process.groups.iter().for_each(|group| self.group(group));
        if process.deadlines.is_empty() {
            return;
        }
        let mut deadlines: Vec<_> = process.deadlines.iter().collect();
        deadlines.sort_by_key(|deadline| !deadline.breached);
        let breached = deadlines.iter().filter(|deadline| deadline.breached).count();
        self.heading(format!("Deadlines: {} recounted, {breached} of them already breached", deadlines.len()));
        deadlines.iter().take(SHOWN).for_each(|deadline| self.deadline(deadline));
        self.more(deadlines.len());
    }

    fn more(&mut self, total: usize) {
        if total > SHOWN {
            self.add(Sign::None, 1, format!("and {} more", total - SHOWN));
        }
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

    fn behaviour(&mut self, process: &ProcessPlan, places: &Places) {
        let Some(replayed) = process.behaviour.as_ref().filter(|replayed| !replayed.is_empty()) else { return };
        let diverged = replayed.iter().filter(|instance| instance.divergence.is_some()).count();
        self.heading(format!(
            "Behaviour: {} replayed, {diverged} would have gone otherwise",
            count(replayed.len(), "instance")
        ));
        let groups = alike(replayed);
        for group in groups.iter().take(SHOWN) {
            self.add(Sign::Changed, 1, format!("{}: {}", places.of(&group.divergence.span), group.summary));
            group.notes().iter().for_each(|note| self.add(Sign::None, 2, note));
        }
        self.more(groups.len());
    }
}

fn fate(fate: Fate) -> &'static str {
    match fate {
        Fate::Pin => "stay pinned to their version",
        Fate::Migrate => "move to the new version",
        Fate::Unaffected => "stay on their version, as no migration leads from it",
    }
}
