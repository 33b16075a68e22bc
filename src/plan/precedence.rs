//! Which stages open only once others have completed, as far as plain conjunctions in `entry` show.

use std::collections::BTreeSet;

use crate::program::Program;

/// For each stage, all those that it waits for.
pub struct Precedence(Vec<BTreeSet<usize>>);

impl Precedence {
    pub fn of(program: &Program) -> Self {
        let direct: Vec<_> = (0..program.spec.stages.len()).map(|stage| awaited(program, stage)).collect();
        let all = |later: usize| {
            let (mut required, mut pending) = (BTreeSet::new(), vec![later]);
            while let Some(stage) = pending.pop() {
                pending.extend(direct[stage].iter().filter(|&&earlier| required.insert(earlier)));
            }
            required
        };
        Self((0..direct.len()).map(all).collect())
    }

    pub fn follows(&self, later: usize, earlier: usize) -> bool {
        self.0[later].contains(&earlier)
    }
}

fn awaited(program: &Program, stage: usize) -> Vec<usize> {
    let stages = &program.spec.stages;
    let entry = stages[stage].entry.iter().filter(|entry| !entry.text.contains(['|', '?', '(']));
    let named = |term: &str| {
        let term = term.trim().replace('"', "'");
        let member = term.strip_prefix("stage")?.strip_suffix(".completed")?;
        let id = member.strip_prefix('.').or_else(|| member.strip_prefix("['")?.strip_suffix("']"))?;
        stages.iter().position(|stage| stage.id.as_str() == id)
    };
    entry.flat_map(|entry| entry.text.split("&&")).filter_map(named).collect()
}
