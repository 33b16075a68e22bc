//! Which parts of a process its instances have been through.

use std::sync::Arc;

use foldhash::HashSet;
use serde_json::json;

use super::world::Instance;
use crate::engine::{Decided, Decision, ExitCause, Verdict, VerdictCause};
use crate::json::{self, Json};
use crate::model::process::{OnDue, StepKind};
use crate::program::{BlockId, Owner, Part, Program, StepId};
use crate::source::Span;
use crate::yaml::{Document, NodeId};

/// The coverage of one subject of any kind, as reports need it.
pub struct Covered<'a> {
    pub noun: &'static str,
    pub key: &'a str,
    pub document: &'a Document,
    /// Each under its key in reports.
    pub counters: Vec<(&'static str, &'a Counter)>,
}

/// A package's scenarios cover less than was demanded.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Shortfall {
    pub covered: usize,
    pub total: usize,
    /// In percent.
    pub minimum: f64,
}

impl Covered<'_> {
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.counters.iter().flat_map(|(_, counter)| &counter.0)
    }

    pub fn span(&self, item: &Item) -> Span {
        self.document.node(item.node).focus()
    }
}

impl Shortfall {
    /// Counts the items of all counters together.
    pub(super) fn of(subjects: &[Covered], minimum: f64) -> Option<Self> {
        let items = || subjects.iter().flat_map(Covered::items);
        let (covered, total) = (items().filter(|item| item.covered).count(), items().count());
        (100.0 * (covered as f64) < minimum * total as f64).then_some(Self { covered, total, minimum })
    }
}

impl std::fmt::Display for Shortfall {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { covered, total, minimum } = self;
        // Rounded down, so that it never reads as the minimum itself.
        let percent = (1000 * covered / total) as f64 / 10.0;
        write!(f, "the scenarios cover {covered} of {total} items ({percent}%), less than the {minimum}% demanded")
    }
}

#[derive(Debug)]
pub struct ProcessCoverage {
    pub program: Arc<Program>,
    pub elements: Counter,
    pub transitions: Counter,
    pub decision_rows: Counter,
    pub handlers: Counter,
}

/// Things to cover, in the platform's order.
#[derive(Debug, Default)]
pub struct Counter(pub Vec<Item>);

#[derive(Debug)]
pub struct Item {
    pub name: String,
    /// Where the subject's file declares it.
    pub node: NodeId,
    pub covered: bool,
}

impl Counter {
    pub fn push(&mut self, name: impl Into<String>, node: NodeId, covered: bool) {
        self.0.push(Item { name: name.into(), node, covered });
    }

    pub fn total(&self) -> usize {
        self.0.len()
    }

    pub fn covered(&self) -> usize {
        self.total() - self.missing().count()
    }

    pub fn missing(&self) -> impl Iterator<Item = &Item> {
        self.0.iter().filter(|item| !item.covered)
    }

    /// Nothing to cover counts as all covered.
    pub fn percent(&self) -> f64 {
        if self.0.is_empty() { 100.0 } else { 100.0 * self.covered() as f64 / self.total() as f64 }
    }

    /// The message and the `actual` of the failure, if less than `minimum` percent is covered.
    pub fn shortfall(&self, noun: &str, minimum: f64) -> Option<(String, Json)> {
        let percent = (self.percent() * 10.0).round_ties_even() / 10.0;
        let missing: Vec<_> = self.missing().map(|item| &item.name).collect();
        let actual = json!({"percent": json::number(percent), "missing": missing});
        (self.percent() < minimum)
            .then(|| (format!("this scenario covers {percent}% of the {noun}, less than {minimum}%"), actual))
    }
}

impl ProcessCoverage {
    /// Merges the decisions of those `instances` that run `program`.
    pub fn of<'a>(program: &Arc<Program>, instances: impl Iterator<Item = &'a Instance>) -> Self {
        let mut seen = HashSet::default();
        let records = instances.filter(|instance| instance.program.key == program.key).flat_map(Instance::records);
        records.flat_map(|record| &record.decisions).for_each(|decision| note(decision, &mut seen));
        let tally = Tally { program, seen };
        let steps = tally.steps();
        Self {
            program: program.clone(),
            elements: tally.elements(&steps),
            transitions: tally.transitions(&steps),
            decision_rows: tally.rows(),
            handlers: tally.handlers(&steps),
        }
    }

    pub fn covered(&self) -> Covered<'_> {
        let counters = vec![
            ("elements", &self.elements),
            ("transitions", &self.transitions),
            ("decisionRows", &self.decision_rows),
            ("handlers", &self.handlers),
        ];
        Covered { noun: "process", key: &self.program.key, document: &self.program.document, counters }
    }
}

/// What a decision shows to have happened to its element.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mark {
    Acted,
    Skipped,
    Entered,
    Exited,
    Reached,
    Fired,
    Heard,
    Chose(usize),
    TimedOut,
    Recalled,
    NotRecalled,
    Decided(Verdict),
    DecidedByDue,
    Row(usize),
    Caught(usize),
    Retried,
    Undone,
    Escalated(usize),
}

/// Adds all that a decision shows, each mark with the id of its element.
pub fn note<'a>(decision: &'a Decision, seen: &mut impl Extend<(&'a str, Mark)>) {
    let element = decision.element().unwrap_or_default();
    let mark = match &decision.kind {
        Decided::StepSkipped { .. } => return seen.extend([(element, Mark::Skipped)]),
        Decided::StageEntered { .. } => Mark::Entered,
        Decided::StageExited { cause: ExitCause::Exit, .. } => Mark::Exited,
        Decided::MilestoneReached { .. } => Mark::Reached,
        Decided::TimerFired { .. } => Mark::Fired,
        Decided::Correlated { .. } | Decided::EventMatched { .. } => Mark::Heard,
        Decided::ListenMatched { option, .. } => Mark::Chose(*option),
        Decided::StepTimedOut { .. } => Mark::TimedOut,
        Decided::RecallCompleted { .. } => Mark::Recalled,
        Decided::RecallTimedOut { .. } => Mark::NotRecalled,
        Decided::ErrorCaught { clause, .. } => Mark::Caught(*clause),
        Decided::RetryScheduled { .. } => Mark::Retried,
        Decided::Escalated { level, .. } => Mark::Escalated(*level),
        Decided::ApprovalDecided { outcome, cause, .. } => {
            seen.extend((*cause == VerdictCause::Due).then_some((element, Mark::DecidedByDue)));
            Mark::Decided(*outcome)
        }
        Decided::TableDecided { table, rules, .. } => {
            seen.extend(rules.iter().map(|&row| (&**table, Mark::Row(row))));
            Mark::Acted
        }
        Decided::CompensationStarted(compensation) => {
            seen.extend(compensation.steps.iter().map(|step| (&**step, Mark::Undone)));
            Mark::Acted
        }
        _ => Mark::Acted,
    };
    seen.extend([(element, mark), (element, Mark::Acted)]);
}

struct Tally<'a> {
    program: &'a Program,
    seen: HashSet<(&'a str, Mark)>,
}

impl Tally<'_> {
    fn saw(&self, element: &str, mark: Mark) -> bool {
        self.seen.contains(&(element, mark))
    }

    /// `do` and `try` may leave no decision of their own, so their steps speak for them.
    fn ran(&self, step: StepId) -> bool {
        let place = &self.program.outline[step];
        let is_container = matches!(place.step.kind, StepKind::Do(_) | StepKind::Try(_));
        self.saw(&place.step.id, Mark::Acted)
            || (is_container && place.blocks.iter().any(|(_, block)| self.entered(*block)))
    }

    fn entered(&self, block: BlockId) -> bool {
        self.program.outline[block].steps.iter().any(|&step| self.ran(step))
    }

    /// The platform counts in another order than it checks: a stage's timers last, and `onCompensate` first.
    fn steps(&self) -> Vec<StepId> {
        let outline = &self.program.outline;
        let mut roots: Vec<_> = outline.blocks.iter().filter(|block| !matches!(block.owner, Owner::Step(..))).collect();
        roots.sort_by_key(|block| (block.stage, block.stage.is_some() && matches!(block.owner, Owner::Timer(_))));
        let mut pending: Vec<_> = roots.iter().flat_map(|block| &block.steps).copied().rev().collect();
        let mut order = Vec::with_capacity(outline.steps.len());
        while let Some(step) = pending.pop() {
            order.push(step);
            let mut blocks = outline[step].blocks.clone();
            blocks.sort_by_key(|(part, _)| *part != Part::OnCompensate);
            pending.extend(blocks.iter().flat_map(|(_, block)| &outline[*block].steps).rev());
        }
        order
    }

    fn elements(&self, steps: &[StepId]) -> Counter {
        let (Program { spec, outline, .. }, mut counter) = (self.program, Counter::default());
        for stage in &spec.stages {
            counter.push(stage.id.as_str(), stage.id.node, self.saw(&stage.id, Mark::Entered));
            for milestone in &stage.milestones {
                counter.push(milestone.id.as_str(), milestone.id.node, self.saw(&milestone.id, Mark::Reached));
            }
        }
        for &step in steps {
            counter.push(outline[step].step.id.as_str(), outline[step].step.id.node, self.ran(step));
        }
        for timer in outline.timers.iter().map(|timer| timer.declared(spec)) {
            counter.push(timer.id.as_str(), timer.id.node, self.saw(&timer.id, Mark::Fired));
        }
        counter
    }

    /// The node under `key` of the mapping `node`.
    fn member(&self, node: NodeId, key: &str) -> NodeId {
        self.program.document.node(node).get(key).id
    }

    fn transitions(&self, steps: &[StepId]) -> Counter {
        let (Program { spec, outline, .. }, mut counter) = (self.program, Counter::default());
        for stage in &spec.stages {
            for (guard, name, mark) in [(&stage.entry, "entry", Mark::Entered), (&stage.exit, "exit", Mark::Exited)] {
                guard.iter().for_each(|guard| {
                    counter.push(format!("{}:{name}", stage.id), guard.node, self.saw(&stage.id, mark))
                });
            }
        }
        let correlations = spec.correlate.iter().enumerate().map(|(index, entry)| ("correlate", index, entry.node));
        for (list, index, node) in
            correlations.chain(spec.on_event.iter().enumerate().map(|(index, entry)| ("onEvent", index, entry.node)))
        {
            counter.push(format!("{list}/{index}"), node, self.saw(&format!("{list}:{index}"), Mark::Heard));
        }
        for &id in steps {
            let step = &outline[id].step;
            if let Some(when) = &step.when {
                counter.push(format!("{}:when", step.id), when.node, self.ran(id));
            }
            let mut way =
                |name: &str, node, mark| counter.push(format!("{}:{name}", step.id), node, self.saw(&step.id, mark));
            step.when.iter().for_each(|when| way("skip", when.node, Mark::Skipped));
            match &step.kind {
                StepKind::Listen(listen) => {
                    listen
                        .any
                        .iter()
                        .enumerate()
                        .for_each(|(index, option)| way(&format!("any/{index}"), option.node, Mark::Chose(index)));
                    listen
                        .timeout
                        .iter()
                        .for_each(|_| way("timeout", self.member(listen.node, "timeout"), Mark::TimedOut));
                }
                StepKind::Recall(recall) => {
                    way("answered", recall.node, Mark::Recalled);
                    way("timeout", recall.node, Mark::NotRecalled);
                }
                StepKind::Approve(approve) => [Verdict::Approved, Verdict::Rejected]
                    .into_iter()
                    .for_each(|verdict| way(verdict.name(), approve.node, Mark::Decided(verdict))),
                StepKind::Fork(fork) => {
                    for (branch, (_, block)) in fork.branches.iter().zip(&outline[id].blocks) {
                        counter.push(branch.id.as_str(), branch.id.node, self.entered(*block));
                    }
                }
                _ => {}
            }
        }
        counter
    }

    fn rows(&self) -> Counter {
        let mut counter = Counter::default();
        for table in &self.program.spec.decisions {
            for (index, row) in table.rules.iter().enumerate() {
                counter.push(format!("{}/{index}", table.id), row.node, self.saw(&table.id, Mark::Row(index)));
            }
        }
        counter
    }

    fn handlers(&self, steps: &[StepId]) -> Counter {
        let mut counter = Counter::default();
        for step in steps.iter().map(|&step| &self.program.outline[step].step) {
            let mut handler = |name: &str, node, mark| {
                if node != NodeId::ABSENT {
                    counter.push(format!("{}/{name}", step.id), node, self.saw(&step.id, mark));
                }
            };
            match &step.kind {
                StepKind::Approve(approve) => {
                    let deciding = approve.on_due.iter().filter(|on_due| on_due.value != OnDue::Escalate);
                    deciding.for_each(|on_due| handler("onDue", on_due.node, Mark::DecidedByDue));
                }
                StepKind::Try(attempt) => {
                    attempt.catch.iter().enumerate().for_each(|(index, clause)| {
                        handler(&format!("catch/{index}"), clause.node, Mark::Caught(index))
                    });
                    attempt.retry.iter().for_each(|retry| handler("retry", retry.node, Mark::Retried));
                }
                StepKind::Listen(listen) => handler("onTimeout", self.member(listen.node, "onTimeout"), Mark::TimedOut),
                StepKind::Recall(recall) => handler("onTimeout", self.member(recall.node, "onTimeout"), Mark::TimedOut),
                _ => {}
            }
            handler("onCompensate", self.member(step.node, "onCompensate"), Mark::Undone);
            for (index, level) in step.kind.escalations().iter().enumerate() {
                handler(&format!("escalations/{index}"), level.node, Mark::Escalated(index + 1));
            }
        }
        counter
    }
}
