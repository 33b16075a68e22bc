//! A server's check of packages, which runs no scenario.

use super::run::CHECK_ONLY;
use super::{Client, Fault, Problem, Report, Upload};
use crate::check::Checked;
use crate::finding::{Finding, Severity};

#[derive(Clone, Copy, Default, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Core {
    Skipped,
    #[default]
    Checked,
    Unsupported,
    Unreachable,
}

/// What a server adds to our own check.
#[derive(Default)]
pub struct Review {
    pub core: Core,
    /// As the server lists them.
    pub problems: Vec<Problem>,
    /// The same, at their places in the files.
    pub findings: Vec<Finding>,
    /// What ended it early.
    pub fault: Option<Finding>,
}

impl Review {
    pub fn add(&mut self, client: &Client, upload: Upload, checked: &Checked) -> Result<(), Fault> {
        let mut problems = match upload.send::<Report>(client, CHECK_ONLY) {
            Ok(answer) => answer.content.explained().map(|()| answer.content.problems)?,
            Err(fault) if fault.problems().iter().any(|it| it.severity == Severity::Error) => fault.problems().to_vec(),
            Err(fault) => return Err(fault),
        };
        problems.retain(|problem| problem.is_news(checked));
        self.findings.extend(problems.iter().map(|problem| problem.finding(&checked.package)));
        self.problems.extend(problems);
        Ok(())
    }

    /// A server that is down or too old does not fail a check. A refused token does: waiting will not mend that.
    pub fn give_up(&mut self, fault: &Fault) {
        let is_excused = fault.is_unsupported() || fault.is_temporary();
        self.core = if fault.is_unsupported() { Core::Unsupported } else { Core::Unreachable };
        self.fault = Some(fault.finding().severity(if is_excused { Severity::Warning } else { Severity::Error }));
    }

    pub fn all_findings(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.findings.iter().chain(&self.fault)
    }
}
