//! `undeclared_role`: an assignment to a role that no visible package declares.

use std::collections::HashSet;

use super::Subject;
use super::flow::lineage;
use super::sites::Site;
use crate::expr::{self, Function};
use crate::finding::{Code, Finding};
use crate::model::Kind;
use crate::model::process::{Assignee, StepKind};
use crate::source::Edit;
use crate::suggest::closest;
use crate::yaml::NodeId;

const PREFIX: &str = "role:";

pub fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    let of_steps = subject.steps().flat_map(|(_, step)| {
        let own = match &step.kind {
            StepKind::Human(human) => &human.assign[..],
            StepKind::Approve(approve) => &approve.approvers,
            _ => &[],
        };
        own.iter().chain(step.kind.escalations().iter().flat_map(|level| &level.to))
    });
    let reviewers = subject.spec.retrospective.iter().flat_map(|review| &review.assign);
    let mut lint = Lint { subject, findings, followed: HashSet::new() };
    for assignee in subject.spec.owner.iter().chain(of_steps).chain(reviewers) {
        match assignee {
            Assignee::Role(role) if let Some(node) = subject.source.sound(role.node) => {
                lint.role(
                    role,
                    |message| node.finding(Code::UndeclaredRole, message),
                    |meant| node.replace(0..role.len(), meant),
                );
            }
            Assignee::Expr(cel) if let Some(site) = subject.site(cel) => {
                site.expr.root().outcomes().into_iter().for_each(|value| lint.computed(site, value));
            }
            _ => {}
        }
    }
}

struct Lint<'a, 'f> {
    subject: &'a Subject<'a>,
    findings: &'f mut Vec<Finding>,
    /// The table columns that have been looked through already, each by its first cell.
    followed: HashSet<NodeId>,
}

impl Lint<'_, '_> {
    fn role(&mut self, slug: &str, finding: impl FnOnce(String) -> Finding, edit: impl FnOnce(&str) -> Option<Edit>) {
        let catalog = self.subject.catalog;
        if !slug.is_empty() && !slug.contains("${") && catalog.lacks(Kind::Role, slug) {
            let finding = finding(format!("no Role `{slug}` is declared in this package or in those it requires"));
            let hint = "unless the organisation already has this role, nobody can be assigned: declare it in `roles/`";
            let known = catalog.all(Kind::Role).map(|role| &*role.identity);
            self.findings.push(match closest(slug, known) {
                Some(meant) => finding.suggest(slug, [meant], edit),
                None => finding.hint(hint),
            });
        }
    }

    fn computed(&mut self, site: &Site, value: expr::Node) {
        let subject = self.subject;
        // What is left of the prefix for the value itself to supply.
        let (prefix, value) = match value.call() {
            Some((Function::Add, [head, tail])) if head.as_str() == Some(PREFIX) => ("", tail),
            _ => (PREFIX, value),
        };
        if let Some(slug) = value.as_str().and_then(|text| text.strip_prefix(prefix)) {
            let finding = |message| site.finding(value.range(), Code::UndeclaredRole, message);
            return self.role(slug, finding, |meant| site.restate(value, &format!("{prefix}{meant}")));
        }
        let value = match value.call() {
            Some((Function::ToString, [inner])) => inner,
            _ => value,
        };
        // A condition may keep some rows away from this step, such as those that mean "nobody".
        let Some(read) = value.path() else { return };
        let steps = site.place.step().into_iter().flat_map(|step| lineage(subject.outline, step));
        let entry =
            site.place.step().and_then(|step| subject.spec.stages[subject.outline.stage_of(step)?].entry.as_ref());
        let guards: Vec<_> = steps
            .filter_map(|step| subject.step(step).when.as_ref())
            .chain(entry)
            .filter_map(|cel| subject.expr(cel))
            .collect();
        let is_tested = |path: &str| guards.iter().any(|guard| guard.reads().iter().any(|read| read.path == path));
        let writes = subject.writes.of_path(&read.path).unwrap_or_default();
        let copies = writes
            .iter()
            .filter(|write| read.path.strip_prefix("data.") == Some(write.key))
            .filter_map(|write| subject.site(write.cel));
        let copies = copies
            .filter(|copy| !copy.node.parent().entries().any(|(key, _)| is_tested(&format!("data.{}", key.text()))));
        let is_unconditional = site.expr.root().outcomes().len() == 1 && !is_tested(&read.path);
        for (origin, node) in
            copies.map(|copy| (copy, copy.expr.root())).chain([(site, value)]).filter(|_| is_unconditional)
        {
            let mut cells = subject.table_outputs(origin, node).into_iter().flatten().peekable();
            if cells.peek().is_none_or(|first| !self.followed.insert(first.id)) {
                continue;
            }
            for (cell, slug) in cells.filter_map(|cell| Some((cell, cell.as_str()?.strip_prefix(prefix)?))) {
                let finding = |message| {
                    cell.finding(Code::UndeclaredRole, message).related(site.node.focus(), "it is assigned here")
                };
                self.role(slug, finding, |meant| cell.replace(prefix.len()..cell.text().len(), meant));
            }
        }
    }
}
