//! What publishing a package would do: to the catalog, to the open instances, and to how instances behave.

mod diff;
mod elements;
mod fate;
mod forms;
mod migration;
mod positions;
mod precedence;
mod process;
mod renames;
mod resume;
mod schema;
mod skipped;
mod versions;

use std::io::BufRead;
use std::sync::Arc;

pub use diff::{Action, Change, Field, Setting, SettingsChange};
pub use elements::{ElementChange, ElementEdit, ProcessDiff};
pub use fate::{Blocked, Group, MovedDeadline};
pub use migration::{Fate, Map, Migration, Obstacle, ObstacleKind, Route, stands_on};
pub use positions::{Position, Standing};
pub use process::ProcessPlan;
pub use resume::resumable;

use crate::check::lint::allow;
use crate::check::{Analysis, Checked};
use crate::finding::Finding;
use crate::instances::{self, Damage, Published};
use crate::model::Kind;
use crate::package::Package;
use crate::shape::Name;
use crate::time::Instant;
use process::Draft;
use renames::Renames;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// When the migration would take place.
    pub now: Instant,
    /// How many of the newest instances of each process are replayed.
    pub replay_limit: usize,
}

#[derive(Debug)]
pub struct Plan {
    pub package: Arc<Package>,
    pub published: Option<Arc<Package>>,
    pub changes: Vec<Change>,
    /// The objects that are applied without being compared.
    pub outside: Vec<(Kind, Name)>,
    /// The objects that left the package, and stay on the server.
    pub dropped: Vec<(Kind, Name)>,
    /// Those that are new or have changed, by key.
    pub processes: Vec<ProcessPlan>,
    pub settings: Option<SettingsChange>,
    pub problems: Vec<Finding>,
}

/// A package, and what is published of it.
#[derive(Clone, Copy)]
struct Sides<'a> {
    new: &'a Checked,
    old: Option<&'a Checked>,
}

/// A plan for each selected package, from one pass over the export. `published` has an item for each, in order.
pub fn plan(
    analysis: &Analysis,
    published: &[Option<&Checked>],
    export: Option<impl BufRead + Send>,
    options: Options,
) -> Result<Vec<Plan>, Damage> {
    let selected = || analysis.workspace.selected.iter().zip(published);
    let mut plans: Vec<_> = selected().map(|(&index, old)| Plan::of_objects(analysis, index, *old)).collect();
    let sides: Vec<_> = selected().map(|(&index, &old)| Sides { new: &analysis.packages[index], old }).collect();
    let catalogs: Vec<_> = sides.iter().map(|sides| Published::new(sides.old.unwrap_or(sides.new))).collect();
    let mut drafts = Vec::new();
    for (index, plan) in plans.iter().enumerate() {
        let changed = plan.changes.iter().filter(|change| change.action != Action::Unchanged);
        drafts.extend(
            changed.filter_map(|change| Some((index, Draft::new(change, sides[index], &catalogs[index], options)?))),
        );
    }
    let mut problems = vec![Vec::new(); plans.len()];
    if let Some(export) = export {
        instances::read(export, |line, text| drafts.iter().for_each(|(_, draft)| draft.see(line, text)))?;
        problems = sides.iter().map(|sides| instances::unset_variables(sides.new).collect()).collect();
    }
    let processes: Vec<_> =
        drafts.into_iter().map(|(index, draft)| (index, draft.finish(&mut problems[index]))).collect();
    processes.into_iter().for_each(|(index, process)| plans[index].processes.push(process));
    for (plan, problems) in plans.iter_mut().zip(problems) {
        plan.problems.extend(problems);
        allow::filter(&mut plan.problems);
    }
    Ok(plans)
}

impl Plan {
    /// All that can be said without looking into processes.
    fn of_objects(analysis: &Analysis, index: usize, old: Option<&Checked>) -> Self {
        let (new, published) = (&analysis.packages[index].package, old.map(|old| old.package.clone()));
        let old = published.as_deref();
        let checked = analysis.visible(index).flat_map(|checked| &checked.findings);
        let mut problems: Vec<_> = analysis.findings.iter().chain(checked).cloned().collect();
        let changes = diff::changes(new, old, &Renames::of(new, old, &mut problems));
        problems.extend(changes.iter().filter_map(Change::moved_rule));
        let retire = analysis.workspace.installation.as_ref().map(|source| source.spec().get("retire"));
        Self {
            package: new.clone(),
            outside: diff::outside(new),
            dropped: old.map(|old| diff::dropped(new, old, &changes, retire)).unwrap_or_default(),
            settings: diff::settings(new, old),
            processes: Vec::new(),
            published,
            changes,
            problems,
        }
    }

    pub fn is_ok(&self) -> bool {
        !self.problems.iter().any(Finding::is_error)
    }
}
