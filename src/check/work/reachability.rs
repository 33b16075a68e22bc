//! What a valid lifecycle can still get wrong: statuses and automatic moves that lead nowhere.

use std::collections::HashSet;

use super::Checker;
use crate::finding::{Code, Safety};
use crate::model::task_type::{Category, Lifecycle};
use crate::shape::{At, Name};

/// The statuses that moves connect to `starts`, where `leads(a, b)` says that `b` follows `a`.
fn closure<'a>(
    lifecycle: &'a Lifecycle,
    mut pending: Vec<&'a str>,
    leads: impl Fn(&str, &str) -> bool,
) -> HashSet<&'a str> {
    let mut seen: HashSet<_> = pending.iter().copied().collect();
    while let Some(from) = pending.pop() {
        pending.extend(lifecycle.keys().filter(|to| leads(from, to) && seen.insert(to)));
    }
    seen
}

impl Checker<'_> {
    pub(super) fn reachability(&mut self, lifecycle: &Lifecycle) {
        let initial = lifecycle.initial_status.as_str();
        let reached = closure(lifecycle, vec![initial], |from, to| lifecycle.allows(from, to));
        let terminal = lifecycle.statuses.iter().filter(|status| status.category.is_terminal());
        let ending = closure(lifecycle, terminal.map(|status| status.key.as_str()).collect(), |to, from| {
            lifecycle.allows(from, to)
        });
        let unclaimed = self.claim_edges(lifecycle);
        for key in lifecycle.statuses.iter().map(|status| &status.key) {
            if !reached.contains(key.as_str()) && Some(key.as_str()) != unclaimed {
                self.flag(key.node, |node| {
                    let message = format!("no task can get from `{initial}` to the status `{key}`");
                    node.finding(Code::UnreachableStatus, message)
                        .hint("list it under the `to` of a transition, or remove it")
                });
            } else if !ending.contains(key.as_str()) {
                self.flag(key.node, |node| {
                    let message = format!("a task in the status `{key}` can never be completed or cancelled");
                    node.finding(Code::DeadEndStatus, message)
                        .hint("add a transition from it towards a terminal status")
                });
            }
        }
    }

    /// Gives the claim status if an edge to it was found missing.
    fn claim_edges<'l>(&mut self, lifecycle: &'l Lifecycle) -> Option<&'l str> {
        let (claim, release) = (lifecycle.claim_status.as_ref()?, lifecycle.release_status.as_ref());
        let lacks = |from: &str, to: &str| from != to && !lifecycle.allows(from, to);
        if let Some(release) = release.filter(|release| lacks(claim, release)) {
            let message =
                format!("a released task stays in `{claim}`, because no transition leads from there to `{release}`");
            self.missing_edge(lifecycle, claim, release, Code::MissingReleaseEdge, message);
        }
        // A new task in the backlog, or blocked, is usually planned by hand before anyone claims it.
        let is_active =
            |key: &&At<Name>| lifecycle.status(key).is_some_and(|status| *status.category == Category::Active);
        let from =
            [&lifecycle.initial_status].into_iter().chain(release).filter(is_active).find(|from| lacks(from, claim))?;
        let message =
            format!("a task claimed in `{from}` stays there, because no transition leads from it to `{claim}`");
        self.missing_edge(lifecycle, from, claim, Code::MissingClaimEdge, message);
        Some(claim)
    }

    fn missing_edge(&mut self, lifecycle: &Lifecycle, from: &str, to: &At<Name>, code: Code, message: String) {
        let targets = lifecycle.exits(from).map(|exits| self.node(exits.node).get("to"));
        self.flag(to.node, |node| match targets {
            Some(targets) => node
                .finding(code, message)
                .related(targets.focus(), format!("the moves from `{from}`"))
                .fix(Safety::Unsafe, format!("allow the move to `{to}`"), targets.append(to)),
            None => node.finding(code, message).hint(format!("add `{{from: {from}, to: [{to}]}}` to `transitions`")),
        });
    }
}
