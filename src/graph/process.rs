//! The diagram of a process, read off its outline.

use super::diagram::{Card, Diagram, Lane, Line, Node};
use super::topic::Topic;
use super::words::Words;
use super::{Exhibit, order};
use crate::model::process::*;
use crate::program::{BlockId, Outline, Owner, Part, StepId, writes_of};
use crate::shape::{At, Name};
use crate::suggest::count;

/// A table may have 500 rows. Those past this number share a line.
const SHOWN_ROWS: usize = 20;

struct Builder<'a> {
    spec: &'a Process,
    outline: &'a Outline,
    words: Words<'a>,
}

pub fn diagram(exhibit: &Exhibit, spec: &Process) -> Diagram {
    let (outline, words) = (&Outline::of(spec), Words(&exhibit.object.source.document));
    let builder = Builder { spec, outline, words };
    let name = words.member(spec.node, "displayName").written_text();
    let heading = Card::named(Topic::Stage, "process", &exhibit.object.identity, name)
        .with(words.setting("version", spec.node, "version"))
        .with(spec.due.iter().flat_map(|due| words.due(due)));
    let (stages, links) = order::of(exhibit, spec, outline);
    let start = builder.trigger(Topic::Start, "start", &spec.start.on).into();
    let chain = [start].into_iter().chain(stages.into_iter().map(|stage| builder.stage(stage))).collect();

    let correlations = spec.correlate.iter().zip(&outline.correlations).map(|(entry, &block)| {
        let card = builder.trigger(Topic::Event, "correlate", &entry.on).with(fields("sets", entry.set.iter()));
        card.covering(entry.node).holding(builder.block(block))
    });
    let reactions = spec.on_event.iter().zip(&outline.reactions).map(|(entry, &block)| {
        builder.trigger(Topic::Event, "on event", &entry.on).covering(entry.node).holding(builder.block(block))
    });
    let asides = (correlations.chain(reactions).chain(builder.timers(None)))
        .chain(spec.decisions.iter().map(|table| builder.table(table)))
        .chain(spec.retrospective.iter().map(|retrospective| builder.retrospective(retrospective)));
    Diagram { heading, chain, links, asides: asides.collect() }
}

/// The names that a map gives values to, if it has any.
fn fields<'a, T: 'a>(label: &str, entries: impl Iterator<Item = &'a (At<Name>, T)>) -> Option<Line> {
    let names: Vec<_> = entries.map(|(name, _)| name.as_str()).collect();
    (!names.is_empty()).then(|| Line::prose(label, names.join(", ")))
}

impl Builder<'_> {
    fn trigger(&self, topic: Topic, tag: &'static str, trigger: &Trigger) -> Card {
        Card::new(topic, tag, self.words.signal(trigger)).with(self.words.filters(trigger))
    }

    fn stage(&self, index: usize) -> Node {
        let (outline, words, stage) = (self.outline, self.words, &self.spec.stages[index]);
        let guards = [("entry", &stage.entry), ("exit", &stage.exit)].into_iter();
        let card = (words.card(Topic::Stage, "stage", &stage.id).covering(stage.id.node))
            .with(guards.filter_map(|(label, guard)| guard.as_ref().map(|it| words.cel(label, it).covering(it.node))))
            .with(stage.repeatable.then(|| Line::prose("repeatable", "")));
        let milestones = stage.milestones.iter().map(|milestone| {
            let card = words.card(Topic::Milestone, "milestone", &milestone.id).covering(milestone.id.node);
            card.with([words.cel("when", &milestone.when)]).into()
        });
        let discretionary = outline.blocks.iter().filter_map(|block| match block.owner {
            Owner::Discretionary(step) if block.stage == Some(index) => {
                Some(Card::new(Topic::Person, "discretionary", "").holding(vec![self.step(step)]))
            }
            _ => None,
        });
        let attached = milestones.chain(self.timers(Some(index))).chain(discretionary).collect();
        Node { attached, ..card.holding(self.block(outline.stages[index])) }
    }

    fn timers(&self, stage: Option<usize>) -> impl Iterator<Item = Node> {
        self.outline.timers.iter().filter(move |place| place.stage == stage).map(|place| {
            let timer = place.declared(self.spec);
            let scope = if place.stage.is_some() { "the stage" } else { "the case" };
            (self.words.card(Topic::Time, "timer", &timer.id).covering(timer.id.node))
                .with([self.words.moment("fires", &timer.at)])
                .with(timer.interrupting.then(|| Line::prose("interrupts", scope)))
                .holding(self.block(place.block))
        })
    }

    fn table(&self, table: &DecisionTable) -> Node {
        let (shown, rest) = table.rules.split_at(table.rules.len().min(SHOWN_ROWS));
        let rows = (1..)
            .zip(shown)
            .map(|(number, row)| Line::prose(&format!("row {number}"), self.words.row(row)).covering(row.node));
        let more = (!rest.is_empty()).then(|| Line {
            items: rest.iter().map(|row| row.node).collect(),
            ..Line::prose(&format!("and {}", count(rest.len(), "more row")), "")
        });
        let card = self.words.card(Topic::Table, "table", &table.id);
        card.with([Line::prose("hit policy", table.hit_policy.name())]).with(rows).with(more).into()
    }

    fn retrospective(&self, retrospective: &Retrospective) -> Node {
        (Card::new(Topic::Memory, "retrospective", ""))
            .with(retrospective.when.iter().map(|when| self.words.cel("when", when)))
            .with(self.words.setting("skill", retrospective.node, "skill"))
            .with(self.words.setting("task", retrospective.node, "taskType"))
            .with([Line::prose("for", self.words.people(&retrospective.assign, ", else "))])
            .into()
    }

    fn block(&self, block: BlockId) -> Vec<Node> {
        self.outline[block].steps.iter().map(|&step| self.step(step)).collect()
    }

    fn part(&self, step: StepId, part: Part) -> Vec<Node> {
        self.outline[step].block(part).map_or_else(Vec::new, |block| self.block(block))
    }

    fn step(&self, id: StepId) -> Node {
        let (step, words) = (&self.outline[id].step, self.words);
        let (topic, details) = self.details(&step.kind);
        let card = (words.card(topic, step.kind.key(), &step.id).covering(step.id.node).with(details))
            .with(step.kind.due().into_iter().flat_map(|due| words.due(due)))
            .with(self.decision_when_due(&step.kind))
            .with(step.kind.escalations().iter().map(|level| words.escalation(level)))
            .with(fields("sets", writes_of(step)));
        let lanes = self.lanes(id);
        let ends = match &step.kind {
            StepKind::Complete(_) | StepKind::Raise(_) => true,
            StepKind::Fork(fork) => fork.mode == ForkMode::All && !lanes.iter().all(Lane::goes_on),
            _ => false,
        };
        let undoing = words.member(step.node, "onCompensate").present().map(|block| {
            Card::new(Topic::Undo, "on compensate", "").covering(block.id).holding(self.part(id, Part::OnCompensate))
        });
        let guard = step.when.as_ref().map(|when| words.cel("when", when).covering(when.node));
        Node { guard, card, lanes, attached: undoing.into_iter().collect(), ends }
    }

    fn decision_when_due(&self, kind: &StepKind) -> Option<Line> {
        let StepKind::Approve(approve) = kind else { return None };
        let decision = approve.on_due.as_ref().filter(|on_due| on_due.value != OnDue::Escalate)?;
        Some(Line::prose("when due", decision.name()).covering(decision.node))
    }

    /// What only this kind of step has.
    fn details(&self, kind: &StepKind) -> (Topic, Vec<Line>) {
        let words = self.words;
        let named = |label, name: &At<Name>| Some(Line::prose(label, words.text(name.node)));
        let reason = |pause: &Pause| pause.reason.as_ref().map(|reason| words.cel("reason", reason));
        let (topic, lines) = match kind {
            StepKind::Human(human) => {
                let assignees = Line::prose("for", words.people(&human.assign, ", else "));
                (Topic::Person, vec![named("task", &human.task_type), Some(assignees)])
            }
            StepKind::Approve(approve) => {
                let separator = if approve.mode == ApprovalMode::Sequential { ", then " } else { ", " };
                let voters = Line::prose("by", words.people(&approve.approvers, separator));
                let barred = approve.separation_of_duties.as_ref().map(|barred| words.cel("not by", barred));
                let quorum = Line::prose("quorum", words.quorum(&approve.quorum)).covering(approve.node);
                (Topic::Vote, vec![Some(voters), barred, Some(quorum)])
            }
            StepKind::Call(call) => {
                let (Callee::Skill(name) | Callee::Agent(name) | Callee::Process(name)) = &call.callee;
                let timeout = call.timeout.as_ref().map(|timeout| words.moment("timeout", timeout));
                (Topic::Call, vec![named(call.callee.key(), name), timeout])
            }
            StepKind::Decide(decide) => (Topic::Table, vec![named("table", &decide.table)]),
            StepKind::Recall(recall) => {
                let anchors = recall.anchors.iter().map(|anchor| match words.member(anchor.node, "kind").present() {
                    Some(kind) => kind.written_text(),
                    None => "this case",
                });
                (Topic::Memory, vec![Some(Line::prose("about", anchors.collect::<Vec<_>>().join(", ")))])
            }
            StepKind::Remember(Remember::Facts(facts)) => (Topic::Memory, vec![fields("facts", facts.iter())]),
            StepKind::Remember(Remember::Entity(it)) => (Topic::Memory, vec![words.setting("entity", it.node, "kind")]),
            StepKind::Listen(_) => (Topic::Event, Vec::new()),
            StepKind::Wait(moment) => (Topic::Time, vec![Some(words.moment("ends", moment))]),
            StepKind::Set(_) => (Topic::Data, Vec::new()),
            StepKind::Raise(raise) => (Topic::Failure, vec![named("error", &raise.type_)]),
            StepKind::Compensate(Compensate::All(_)) => (Topic::Undo, vec![Some(Line::prose("undoes", "all"))]),
            StepKind::Compensate(Compensate::Steps(steps)) => {
                let ids: Vec<_> = steps.iter().map(At::as_str).collect();
                (Topic::Undo, vec![Some(Line::prose("undoes", ids.join(", ")))])
            }
            StepKind::Fork(fork) => {
                let awaited = if fork.mode == ForkMode::All { "all branches" } else { "the first branch" };
                (Topic::Fork, vec![Some(Line::prose("waits for", awaited))])
            }
            StepKind::Do(_) => (Topic::Group, Vec::new()),
            StepKind::Try(attempt) => (Topic::Attempt, vec![attempt.retry.as_ref().map(|retry| words.retry(retry))]),
            StepKind::Suspend(pause) => (Topic::Pause, vec![reason(pause)]),
            StepKind::Resume(pause) => (Topic::Running, vec![reason(pause)]),
            StepKind::Complete(end) => (Topic::Success, vec![words.setting("outcome", end.node, "outcome")]),
        };
        (topic, lines.into_iter().flatten().collect())
    }

    fn lanes(&self, id: StepId) -> Vec<Lane> {
        let words = self.words;
        let plain = |part| Lane { steps: self.part(id, part), ..Lane::default() };
        let timed_out = |caption: Line, node| {
            let caption =
                caption.covering(words.member(node, "timeout").id).covering(words.member(node, "onTimeout").id);
            Lane::detour(caption, self.part(id, Part::OnTimeout))
        };
        match &self.outline[id].step.kind {
            StepKind::Do(_) => vec![plain(Part::Do)],
            StepKind::Try(attempt) => {
                let clauses = attempt.catch.iter().enumerate().map(|(index, clause)| {
                    let caught = ["type", "status"].map(|key| words.member(clause.errors.node, key).written_text());
                    let caught = if caught == ["", ""] { "any error".to_owned() } else { caught.join(" ") };
                    Lane::detour(Line::prose("catch", caught).covering(clause.node), self.part(id, Part::Catch(index)))
                });
                [plain(Part::Try)].into_iter().chain(clauses).collect()
            }
            StepKind::Fork(fork) => {
                let branches = fork.branches.iter().enumerate().map(|(index, branch)| {
                    let caption = Line::prose("branch", branch.id.as_str()).covering(branch.id.node);
                    Lane::new(caption, self.part(id, Part::Branch(index)))
                });
                branches.collect()
            }
            StepKind::Listen(listen) => {
                let options = listen.any.iter().enumerate().map(|(index, option)| {
                    let filters = words.filters(&option.on).map(|line| format!(" {} {}", &*line.label, &*line.text));
                    let event = words.signal(&option.on).to_owned() + &filters.collect::<String>();
                    Lane::new(Line::prose("on", event).covering(option.node), self.part(id, Part::Option(index)))
                });
                let timeout = listen.timeout.as_ref().map(|timeout| words.moment("timeout", timeout));
                let idle = || (!listen.on_timeout.is_empty()).then(|| Line::prose("timeout", "never"));
                options.chain(timeout.or_else(idle).map(|caption| timed_out(caption, listen.node))).collect()
            }
            StepKind::Recall(recall) => {
                let timeout = match &recall.timeout {
                    Some(period) => words.moment("timeout", &Moment::After(period.clone())),
                    None => Line::prose("timeout", ""),
                };
                let answered = Lane::new(Line::prose("answered", "").covering(recall.node), Vec::new());
                vec![answered, timed_out(timeout.covering(recall.node), recall.node)]
            }
            _ => Vec::new(),
        }
    }
}
