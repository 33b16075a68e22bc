//! Instances that ran elsewhere: their export, their stored state, and their replay.

mod compare;
mod divergence;
mod export;
mod fingerprint;
mod published;
mod replay;
mod resumed;
mod stored;

use std::collections::HashMap;
use std::io::BufRead;

pub use divergence::{Divergence, DivergenceKind};
pub use export::{Damage, Entry, Format, Line, RawLine, calendar_name, read};
pub use published::{Published, Version};
pub use replay::{Replayed, rebuild, replay};
pub use resumed::{Resumable, Resumed};
pub use stored::Stored;

use crate::check::{Analysis, Checked};
use crate::finding::{Finding, Severity};
use crate::model::Kind;

/// A whole export, replayed on the selected packages.
#[derive(Debug, Default)]
pub struct Replay {
    /// In the order of the file.
    pub instances: Vec<Replayed>,
    /// The lines whose process no selected package has, or has with errors.
    pub skipped: usize,
    pub problems: Vec<Finding>,
}

impl Replay {
    pub fn of(analysis: &Analysis, export: impl BufRead + Send) -> Result<Self, Damage> {
        let selected = analysis.workspace.selected.iter().map(|&index| &analysis.packages[index]);
        let packages: Vec<_> = selected.map(|checked| (checked, Published::new(checked))).collect();
        let mut candidates = HashMap::new();
        for (checked, published) in &packages {
            let program = |key: &str| checked.programs.get(key).map(|compiled| (&compiled.program, published));
            for rename in checked.package.manifest.renames.iter().filter(|it| it.kind.as_str() == Kind::Process.name())
            {
                candidates.entry(rename.from.as_str()).or_insert(program(&rename.to));
            }
            candidates.extend(checked.package.own(Kind::Process).map(|it| (it.key.as_str(), program(&it.key))));
        }
        let lines = read(export, |line, _| {
            let (program, published) = (*candidates.get(&*line.definition_key)?)?;
            Some(replay(line, program, published))
        })?;
        let total = lines.len();
        let mut instances: Vec<_> = lines.into_iter().flatten().collect();
        let mut problems: Vec<_> = analysis.all_findings().cloned().collect();
        problems.extend(packages.iter().flat_map(|(checked, _)| unset_variables(checked)));
        problems.extend(instances.iter_mut().filter_map(|instance| instance.not_reproduced.take()).map(|it| *it));
        Ok(Self { skipped: total - instances.len(), instances, problems })
    }

    pub fn diverged(&self) -> usize {
        self.instances.iter().filter(|instance| instance.divergence.is_some()).count()
    }

    pub fn is_ok(&self) -> bool {
        self.diverged() == 0 && !self.problems.iter().any(Finding::is_error)
    }
}

/// Warnings for the expressions that lack the value of a variable, and so cannot do in a replay what they did.
pub fn unset_variables(checked: &Checked) -> impl Iterator<Item = Finding> {
    let unset = checked.programs.values().flat_map(|compiled| &compiled.unset);
    unset.map(|finding| finding.clone().severity(Severity::Warning))
}
