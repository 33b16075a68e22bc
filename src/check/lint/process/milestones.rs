//! `milestone_may_be_unset`: until a milestone is first reached, `milestone.x` is an error, not `false`.

use std::collections::HashMap;

use super::Subject;
use super::flow::lineage;
use super::guards::{conditions, is_within, tests_presence, with_optional_form};
use super::sites::{Place, Site};
use crate::calendar::Calendars;
use crate::expr::{self, DATA, EVENT, Expr, Function, MILESTONE, STEP, Type};
use crate::finding::{Code, Finding, Safety};
use crate::json::Json;
use crate::program::{Owner, Part, StepId};

/// When a read happens, from the point of view of the milestone.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Time {
    /// Before the milestone is first evaluated.
    Before,
    /// Perhaps right after that.
    Soon,
    /// After other work, which may have reached it.
    Later,
}

pub fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    let mut verdicts = HashMap::new();
    for site in subject.sites.iter().filter(|site| site.reads(MILESTONE)) {
        for node in site.expr.nodes().filter(|node| is_bare(*node)) {
            let Some((name, stage, index)) = node.field_of(MILESTONE).and_then(|name| find(subject, name)) else {
                continue;
            };
            let Some(time) = time_of(subject, site, node, (stage, index)) else { continue };
            let milestone = &subject.spec.stages[stage].milestones[index];
            let when = subject.expr(&milestone.when).filter(|_| subject.source.is_sound());
            let may_be_unset = *verdicts.entry((name, time)).or_insert_with(|| match time {
                Time::Before => true,
                Time::Soon => {
                    when.is_some_and(|when| starts_false(subject, stage, when) || may_stay_false(subject, when))
                }
                Time::Later => when.is_some_and(|when| may_stay_false(subject, when)),
            });
            if may_be_unset && !tests_presence(site.expr, &format!("milestone.{name}")) {
                let message =
                    format!("this can be read before `{name}` is first reached, which is an error, not `false`");
                let finding = site
                    .finding(node.range(), Code::MilestoneMayBeUnset, message)
                    .related(subject.node(milestone.when.node).focus(), "it does not exist until this holds");
                findings.push(with_optional_form(finding, site, node, "false", Safety::Safe));
            }
        }
    }
}

fn is_bare(node: expr::Node) -> bool {
    node.field_of(MILESTONE).is_some() && node.selection().is_some_and(|selection| !selection.guarded)
}

fn find<'a>(subject: &Subject, name: &'a str) -> Option<(&'a str, usize, usize)> {
    subject.spec.stages.iter().enumerate().find_map(|(stage, declared)| {
        Some((name, stage, declared.milestones.iter().position(|milestone| milestone.id.as_str() == name)?))
    })
}

fn reads_milestones(expr: &Expr) -> bool {
    expr.reads().iter().any(|read| read.slot == Some(MILESTONE))
}

/// `None` if something on the way may ensure that the milestone is reached, or if a failure here is harmless.
fn time_of(subject: &Subject, site: &Site, node: expr::Node, milestone: (usize, usize)) -> Option<Time> {
    let (stages, outline) = (&subject.spec.stages, subject.outline);
    let entry = |stage: usize| stages[stage].entry.as_ref();
    // A stage opens no later than the milestone's own if it is that stage, or has no `entry`.
    let in_stage = |stage: usize, time| match entry(stage) {
        Some(entry) if stage != milestone.0 => (!reads_milestones(subject.expr(entry)?)).then_some(Time::Later),
        _ => Some(time),
    };
    let time = match site.place {
        Place::Entry(_) => Time::Before,
        Place::Exit(stage) => in_stage(stage, Time::Soon)?,
        Place::Milestone { stage, index } => {
            in_stage(stage, if (stage, index) <= milestone { Time::Before } else { Time::Soon })?
        }
        Place::When(step) | Place::Body(step) | Place::Output(step) => {
            let whens = lineage(outline, step).filter_map(|step| subject.step(step).when.as_ref());
            let mut around = whens.filter(|when| when.node != site.node.id).peekable();
            let is_conditional = around.peek().is_some();
            if around.any(|when| subject.expr(when).is_none_or(reads_milestones)) {
                return None;
            }
            let waited = !runs_at_once(subject, step, site.place);
            match outline.stage_of(step) {
                Some(stage) => in_stage(stage, if waited || is_conditional { Time::Later } else { Time::Before })?,
                None if is_conditional => Time::Later,
                None => Time::Soon,
            }
        }
        _ => return None,
    };
    conditions(node).try_fold(time, |time, (operator, other)| {
        let mut reads = other.descendants().filter(|node| node.field_of(MILESTONE).is_some());
        let is_negated = other.call::<1>().is_some_and(|(function, _)| function == Function::Not);
        match operator {
            _ if reads.any(|read| !is_bare(read)) || other.scalar().is_some() => None,
            Some(_) if is_bare(other) => Some(time),
            Some(Function::Or) if !is_negated => Some(time),
            _ => Some(Time::Later),
        }
    })
}

/// Whether a place of a step is reached within the input that opens its stage.
fn runs_at_once(subject: &Subject, step: StepId, place: Place) -> bool {
    let Some(stage) = subject.outline.stage_of(step) else { return false };
    let own = subject.flow.of_block(subject.outline, subject.outline.stages[stage]);
    let is_direct = |owner| !matches!(owner, Owner::Step(_, Part::OnCompensate | Part::Catch(_) | Part::Branch(_)));
    own.contains(&step.0)
        && !subject.flow.waits.any_in(own.start..step.0 + usize::from(place == Place::Output(step)))
        && subject.outline.enclosing(step).all(is_direct)
}

/// Whether `when` is false on the data that its stage has at its first wait.
fn starts_false(subject: &Subject, stage: usize, when: &Expr) -> bool {
    let has_entry = subject.spec.stages[stage].entry.is_some();
    let mut data = Json::Object(Default::default());
    for read in when.reads() {
        let Some(writes) = subject.writes.of_path(&read.path) else { return false };
        for write in writes {
            let is_early = match (write.place, write.place.step()) {
                (Place::Start, _) => true,
                (place, Some(step)) if !has_entry || subject.outline.stage_of(step) == Some(stage) => {
                    let branches = |owner| matches!(owner, Owner::Step(_, Part::Branch(_)));
                    runs_at_once(subject, step, place) || subject.outline.enclosing(step).any(branches)
                }
                // Before a stage with an `entry` opens, any other stage may have run.
                (_, step) => has_entry && step.is_some_and(|step| subject.outline.stage_of(step).is_some()),
            };
            if is_early {
                let value = subject.expr(write.cel).and_then(|expr| expr.root().scalar());
                let Some(value) = value.filter(|_| !write.key.contains('.') && write.place == Place::Start) else {
                    return false;
                };
                data[write.key] = value;
            }
        }
    }
    !when.reads().is_empty() && when.eval(&[&data], &Calendars::new()).is_ok_and(|value| !value.is_true())
}

/// Whether `when` compares a field that comes from outside with a literal, and nothing else depends on that field.
fn may_stay_false(subject: &Subject, when: &Expr) -> bool {
    use Function::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual};
    let is_test = match when.root().call() {
        Some((Equal | Less | LessOrEqual | Greater | GreaterOrEqual, [_, limit])) => limit.scalar().is_some(),
        _ => {
            when.root().selection().is_some_and(|selection| !selection.guarded)
                && *when.result_type().non_null() == Type::Bool
        }
    };
    let [read] = when.reads() else { return false };
    let is_outside = |site: &Site| site.reads(STEP) || site.reads(EVENT);
    let writes = subject.writes.of_path(&read.path).unwrap_or_default();
    let mut guards =
        subject.sites.iter().filter(|site| matches!(site.place, Place::When(_) | Place::Entry(_) | Place::Exit(_)));
    is_test
        && read.slot == Some(DATA)
        && !writes.is_empty()
        && writes.iter().all(|write| subject.site(write.cel).is_some_and(is_outside))
        && !guards.any(|site| {
            let awaits = matches!(site.place, Place::Exit(_))
                && site.expr.reads().iter().any(|read| read.slot == Some(MILESTONE) && read.guarded);
            awaits || site.expr.reads().iter().any(|other| is_within(&other.path, &read.path))
        })
}
