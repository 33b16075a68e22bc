//! `plan --server`: the server's own plan.

use super::{Plan, Planned};
use crate::check::{Analysis, Checked};
use crate::cli::Outcome;
use crate::cli::server::Connection;
use crate::finding::{Code, Finding};
use crate::remote::api::{Answer, CorePlan, Fault, PlanRequest, findings};
use crate::report::Places;
use crate::report::plan::Page;
use crate::suggest::listing;

impl Plan {
    /// A package with an error is not sent: a server locks the keys that it plans.
    pub(super) fn on_server(
        &self,
        analysis: &Analysis,
        connection: Result<Connection, Fault>,
        places: &Places,
    ) -> Planned<Outcome> {
        let connection = connection.map_err(|fault| vec![fault.finding()])?;
        if analysis.has_errors() {
            return Err(Vec::new());
        }
        let selected: Vec<_> = analysis.workspace.selected.iter().map(|&index| &analysis.packages[index]).collect();
        let answers: Vec<_> = selected.iter().map(|checked| self.ask(&connection, checked)).collect::<Planned<_>>()?;
        let (mut problems, mut plans): (Vec<_>, _) = (analysis.all_findings().cloned().collect(), Vec::new());
        for (checked, Answer { content, .. }) in selected.iter().zip(&answers) {
            problems.extend(findings(&content.problems, checked));
            plans.push((&*checked.package, content));
        }
        let document = || match &answers[..] {
            [only] => only.document.clone(),
            all => all.iter().map(|answer| answer.document.clone()).collect(),
        };
        Ok(self.show(Page::of_server(&plans, &problems), document, places))
    }

    fn ask(&self, connection: &Connection, checked: &Checked) -> Planned<Answer<CorePlan>> {
        let upload = connection.upload(&checked.package).map_err(|fault| fault.findings(checked))?;
        if !upload.unset.is_empty() {
            let (key, names) = (&checked.package.key, listing(upload.unset.iter().map(String::as_str)));
            let finding = Finding::new(
                Code::UnresolvedInstallVariable,
                None,
                format!("a server's plan of `{key}` needs a value for {names}"),
            );
            return Err(vec![finding.hint("set it in the environment, or in the file given by `--env`")]);
        }
        let request = PlanRequest { replay_limit: self.replay_limit, overwrite_console: self.overwrite_console };
        connection.client.plan(upload, request).map_err(|fault| fault.findings(checked))
    }
}
