//! A lifecycle names only statuses that it declares, and says where work starts and ends.

use super::Checker;
use crate::check::guards::{self, LARGE};
use crate::finding::{Code, Safety};
use crate::model::task_type::{Category, Lifecycle, TaskStatus};
use crate::shape::{At, Name};
use crate::suggest::{closest, listing};

const CODE: Code = Code::InvalidLifecycleSchema;

impl Checker<'_> {
    pub(super) fn lifecycle(&mut self, lifecycle: &Lifecycle) {
        let before = self.findings.len();
        if !self.moves(lifecycle) {
            return;
        }
        self.initial_status(lifecycle);
        for (key, event) in [(&lifecycle.claim_status, "claim"), (&lifecycle.release_status, "release")] {
            let Some(key) = key else { continue };
            if let Some(status) = self.status(lifecycle, key, CODE).filter(|status| status.category.is_terminal()) {
                self.wrong_category(key, status, format!("a {event} cannot end the work, but `{key}` is terminal"));
            }
        }
        self.completion_status(lifecycle);
        let is_settled = self.node(lifecycle.node).descendants().all(|node| self.settled(node.id).is_some());
        if self.findings.len() == before && is_settled {
            self.reachability(lifecycle);
        }
    }

    /// A project has other categories, and is neither claimed nor completed.
    pub(super) fn project_lifecycle(&mut self, lifecycle: &Lifecycle) {
        if self.moves(lifecycle) {
            self.status(lifecycle, &lifecycle.initial_status, CODE);
        }
    }

    /// Checks the statuses and the transitions. Says whether the statuses can be trusted.
    fn moves(&mut self, lifecycle: &Lifecycle) -> bool {
        self.guard(lifecycle.node, |node| guards::size(node, LARGE));
        self.unique(lifecycle.statuses.iter().map(|status| status.key.node), CODE, "the status");
        self.unique(lifecycle.transitions.iter().map(|transition| transition.from.node), CODE, "the source");
        if !self.knows_statuses(lifecycle) {
            return false;
        }
        for key in
            lifecycle.transitions.iter().flat_map(|transition| [&transition.from].into_iter().chain(&transition.to))
        {
            self.status(lifecycle, key, CODE);
        }
        true
    }

    /// Whether the key and the category of every status can be trusted.
    pub(super) fn knows_statuses(&self, lifecycle: &Lifecycle) -> bool {
        let parts = lifecycle.statuses.iter().flat_map(|status| [status.key.node, status.category.node]);
        parts.chain([lifecycle.statuses.node]).all(|id| self.settled(id).is_some())
    }

    /// The status that `key` names. Otherwise that is a finding.
    pub(super) fn status<'l>(
        &mut self,
        lifecycle: &'l Lifecycle,
        key: &At<Name>,
        code: Code,
    ) -> Option<&'l TaskStatus> {
        let status = lifecycle.status(key);
        if status.is_none() {
            self.flag(key.node, |node| {
                node.unknown(code, format!("the lifecycle has no status `{key}`"), lifecycle.keys())
            });
        }
        status
    }

    fn wrong_category(&mut self, key: &At<Name>, status: &TaskStatus, message: String) {
        let category = self.node(status.category.node).focus();
        self.flag(key.node, |node| node.finding(CODE, message).related(category, "its category"));
    }

    fn initial_status(&mut self, lifecycle: &Lifecycle) {
        const KEY: &str = "initialStatus";
        self.status(lifecycle, &lifecycle.initial_status, CODE);
        self.flag(lifecycle.node, |node| {
            let finding =
                node.finding(CODE, format!("the lifecycle lacks `{KEY}`, the status of a new task")).absent(KEY);
            // The published shape lets a lifecycle hold any key, so a misspelling has not been reported.
            let misspelt = node.entries().map(|(key, _)| key).find(|key| closest(key.text(), [KEY]).is_some());
            (!node.has(KEY)).then(|| match misspelt {
                Some(key) => finding.related(key.span(), format!("did you mean `{KEY}`?")).fix(
                    Safety::Safe,
                    format!("write `{KEY}`"),
                    key.replace(0..key.text().len(), KEY),
                ),
                None => finding.hint(format!("name one of {}", listing(lifecycle.keys()))),
            })
        });
    }

    fn completion_status(&mut self, lifecycle: &Lifecycle) {
        let successes = || lifecycle.successes().map(|status| status.key.as_str());
        match (&lifecycle.completion_status, successes().count()) {
            (Some(key), _) => {
                let status = self.status(lifecycle, key, CODE);
                if let Some(status) = status.filter(|status| *status.category != Category::TerminalSuccess) {
                    self.wrong_category(
                        key,
                        status,
                        format!("completion needs a `terminal_success` status, which `{key}` is not"),
                    );
                }
            }
            (None, 0) => self.refuse(
                lifecycle.statuses.node,
                CODE,
                "no status is `terminal_success`, so no task could ever be done",
            ),
            (None, 1) => {}
            (None, _) => {
                let why = format!("which must choose among {}", listing(successes()));
                self.demand(lifecycle.node, "completionStatus", CODE, &why);
            }
        }
    }
}
