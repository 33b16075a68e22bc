//! What all the scenarios of one package share: the processes, calendars and default settings that it can see.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::calendar::Calendars;
use crate::check::{Analysis, Checked, Compiled};
use crate::finding::Finding;
use crate::json::Json;
use crate::model::scenario::Subject;
use crate::package::Scenario;
use crate::program::Program;

pub struct Deployment<'a> {
    pub checked: &'a Checked,
    pub calendars: Arc<Calendars>,
    /// Each visible process, with the default settings of its package.
    processes: BTreeMap<&'a str, (&'a Compiled, Arc<Json>)>,
}

impl<'a> Deployment<'a> {
    pub fn of(analysis: &'a Analysis, package: usize) -> Self {
        let processes = analysis.visible(package).flat_map(|checked| {
            let defaults = Arc::new(checked.package.effective_settings(&Json::Null));
            checked.programs.iter().map(move |(key, compiled)| (&**key, (compiled, defaults.clone())))
        });
        let checked = &analysis.packages[package];
        Self { checked, calendars: Arc::new(checked.calendars.clone()), processes: processes.collect() }
    }

    pub fn program(&self, key: &str) -> Option<&'a Arc<Program>> {
        self.processes.get(key).map(|(compiled, _)| &compiled.program)
    }

    pub(super) fn default_settings(&self, program: &Program) -> &Arc<Json> {
        &self.processes[&*program.key].1
    }

    /// The variables without a value that the package's processes need, or those that its scenarios may call.
    pub fn unset_variables(&self, scenarios: &[Arc<Scenario>]) -> Vec<Finding> {
        let tested = scenarios.iter().filter(|scenario| scenario.file.subject == Subject::Process);
        let mut pending: Vec<_> =
            tested.filter_map(|scenario| Some(scenario.file.process.as_ref()?.as_str())).collect();
        let mut needed = BTreeSet::new();
        while let Some(key) = pending.pop() {
            if let Some(program) = self.program(key).filter(|_| needed.insert(key)) {
                pending.extend(program.outline.called_processes());
            }
        }
        needed.extend(self.checked.programs.keys().map(|key| &**key));
        needed.into_iter().flat_map(|key| self.processes[key].0.unset.clone()).collect()
    }
}
