//! Steps and stages that can never run, guards that can never hold, and data that nothing writes.
//!
//! Like the platform, this looks only at what a guard reads, never at its operators.

use std::collections::HashSet;

use super::Checker;
use crate::calendar::Calendars;
use crate::expr::{Expr, Read};
use crate::finding::{Code, Finding};
use crate::json::Json;
use crate::model::common::Cel;
use crate::model::process::{Stage, Step, StepKind};
use crate::suggest::listing;

/// The paths that something writes.
struct Written<'a> {
    keys: HashSet<&'a str>,
    /// The objects that hold them.
    parents: HashSet<&'a str>,
}

fn parents(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('.').map(|(at, _)| &path[..at])
}

impl Written<'_> {
    /// Whether this is a read of data that nothing writes. Writing `tags` does not cover `tags[0]` on the platform.
    fn misses(&self, read: &Read) -> bool {
        read.path.strip_prefix("data.").is_some_and(|path| {
            !self.parents.contains(path) && !parents(path).chain([path]).any(|path| self.keys.contains(path))
        })
    }
}

impl<'a> Checker<'a> {
    pub(super) fn reachability(&mut self) {
        let outline = self.outline;
        for block in &outline.blocks {
            self.steps_after_end(block.steps.iter().map(|&step| &*outline[step].step));
        }
        for stage in &self.spec.stages {
            self.steps_after_end(stage.discretionary.iter().map(|step| &**step));
        }
        // A misspelt key may have hidden a write or a stage.
        if !self.source.is_sound() {
            return;
        }
        let keys = || self.written.iter().copied();
        let written = Written { keys: keys().collect(), parents: keys().flat_map(parents).collect() };
        let mut findings = self.unwritten_reads(&written);
        for stage in &self.spec.stages {
            let exit = stage
                .exit
                .iter()
                .map(|exit| (exit, Code::DeadEnd, format!("the stage `{}` can never close", stage.id)));
            let milestones = (stage.milestones.iter()).map(|milestone| {
                (
                    &milestone.when,
                    Code::UnreachableMilestone,
                    format!("the milestone `{}` can never be reached", milestone.id),
                )
            });
            for (guard, code, message) in exit.chain(milestones) {
                let finding = |why| self.node(guard.node).finding(code, format!("{message}: {why}"));
                let hint = "make it read data that `start.set`, `set` or `output.as` writes";
                findings.extend(self.never_true(guard, &written).map(|why| finding(why).hint(hint)));
            }
        }
        findings.extend(self.unreachable_stages(&written));
        self.findings.extend(findings);
    }

    fn steps_after_end(&mut self, mut steps: impl Iterator<Item = &'a Step>) {
        let ends =
            |step: &&Step| step.when.is_none() && matches!(step.kind, StepKind::Complete(_) | StepKind::Raise(_));
        let Some(end) = steps.find(ends).and_then(|end| Some(self.source.sound(end.node)?.get(end.kind.key()).key()))
        else {
            return;
        };
        for step in steps {
            self.flag(step.node, |node| {
                node.finding(Code::UnreachableStep, format!("the step `{}` can never run", step.id))
                    .related(end.span(), format!("this `{}` has no `when`, so the block always ends here", end.text()))
            });
        }
    }

    fn unwritten_reads(&self, written: &Written) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (node, expr) in self.expressions.iter() {
            for read in expr.reads().iter().filter(|read| !read.guarded && written.misses(read)) {
                let node = self.node(node);
                let span = node.span_within(expr.range_of_read(read));
                let finding =
                    node.finding_at(span, Code::UnwrittenDataField, format!("nothing writes `{}`", read.path));
                findings.push(finding.hint(if read.path.contains('[') {
                    "the platform does not count a write of a list as a write of its items; read the item with `[?...]`"
                } else {
                    "write it in `start.set`, `set` or `output.as`; if only an explicit start supplies it, guard it with `has(...)`"
                }));
            }
        }
        findings
    }

    /// Why a guard can never hold, if it cannot.
    fn never_true(&self, guard: &Cel, written: &Written) -> Option<String> {
        let expr = self.expressions.get(guard.node)?;
        if !expr.reads().is_empty() {
            return expr.reads().iter().all(|read| written.misses(read)).then(|| only_unwritten(expr));
        }
        let is_false = expr.eval(&[], &Calendars::new()).is_ok_and(|value| value.into_json() == Json::Bool(false));
        (is_false && self.unset.iter().all(|(node, _)| *node != guard.node))
            .then(|| "its guard is always false".to_owned())
    }

    fn unreachable_stages(&self, written: &Written) -> Vec<Finding> {
        let stages = &self.spec.stages;
        let is_last =
            |(index, stage): &(usize, &Stage)| stages[index + 1..].iter().all(|later| later.id.value != stage.id.value);
        let mut waiting: Vec<_> = stages.iter().enumerate().filter(is_last).map(|(_, stage)| stage).collect();
        let entry = |stage: &Stage| self.expressions.get(stage.entry.as_ref()?.node);
        let mut reachable = HashSet::new();
        loop {
            let is_live = |read: &Read| match awaited_stage(read) {
                Some(id) => reachable.contains(id),
                None => !written.misses(read),
            };
            let Some(index) =
                waiting.iter().position(|stage| entry(stage).is_none_or(|expr| expr.reads().iter().any(is_live)))
            else {
                break;
            };
            reachable.insert(waiting.remove(index).id.as_str());
        }
        let finding = |stage: &Stage| {
            let (node, expr) = (self.node(stage.entry.as_ref()?.node), entry(stage)?);
            let awaited: Vec<_> = expr.reads().iter().filter_map(awaited_stage).collect();
            let finding =
                |why| node.finding(Code::UnreachableStage, format!("the stage `{}` can never open: {why}", stage.id));
            Some(match awaited.iter().find(|id| stages.iter().all(|stage| stage.id.as_str() != **id)) {
                _ if expr.reads().is_empty() => {
                    finding("the platform refuses an `entry` that reads nothing, even a true one".to_owned())
                        .hint("to open the stage at the start, leave `entry` out")
                }
                _ if awaited.is_empty() => finding(only_unwritten(expr)),
                Some(unknown) => finding(format!("there is no stage `{unknown}`")).suggest(
                    unknown,
                    stages.iter().map(|stage| stage.id.as_str()),
                    |_| None,
                ),
                None => finding(format!("it waits for {}, which cannot open before it", listing(awaited))),
            })
        };
        waiting.into_iter().filter_map(finding).collect()
    }
}

fn awaited_stage(read: &Read) -> Option<&str> {
    read.path.strip_prefix("stage.")?.split('.').next()
}

fn only_unwritten(expr: &Expr) -> String {
    format!(
        "its guard reads only {}, which nothing writes",
        listing(expr.reads().iter().map(|read| read.path.as_str()))
    )
}
