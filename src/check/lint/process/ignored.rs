//! `ignored_field`: what the shape of a process allows and the engine never looks at.

use super::Subject;
use super::sites::has_result;
use crate::expr::{EVENT, SETTINGS};
use crate::finding::{Code, Finding};
use crate::model::process::{Callee, Due, EscalationAction, Length, Step, StepKind};
use crate::yaml::Node;

pub fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    let spec = subject.spec;
    let mut ignored = |value: Node, why: &str, hint: &str| {
        if let Some(key) = value.present().map(Node::key) {
            findings.push(key.finding(Code::IgnoredField, format!("`{}` has no effect {why}", key.text())).hint(hint));
        }
    };
    subject.steps().for_each(|(_, step)| step_fields(subject, step, &mut ignored));
    for stage in spec
        .stages
        .iter()
        .filter(|stage| stage.repeatable && stage.entry.is_none() && subject.source.sound(stage.node).is_some())
    {
        ignored(
            subject.node(stage.node).get("repeatable"),
            "without an `entry`",
            "a stage opens again only when its `entry` holds",
        );
    }
    for due in subject.steps().filter_map(|(_, step)| step.kind.due()).chain(&spec.due) {
        if let Due::Term(term) = due
            && subject.source.is_sound_below(term.node)
            && term
                .warn_before
                .iter()
                .map(|warning| &warning.0)
                .chain([&term.length])
                .all(|length| matches!(length, Length::Duration(_)))
        {
            ignored(
                subject.node(term.node).get("calendar"),
                "on a plain duration, which counts days off too",
                "count in `workdays` or `workhours`",
            );
        }
    }

    // Keys are computed before there is an instance to read.
    let start = spec
        .start
        .on
        .where_
        .iter()
        .chain([&spec.start.key])
        .map(|cel| (cel, &[EVENT, SETTINGS][..], "`event` and `settings`"));
    let keys = spec.correlate.iter().map(|entry| (&entry.key, &[EVENT][..], "`event`"));
    for (cel, visible, names) in start.chain(keys) {
        let Some(site) = subject.site(cel) else { continue };
        let unseen =
            site.expr.reads().iter().find_map(|read| Some((read, read.slot.filter(|slot| !visible.contains(slot))?)));
        if let Some((read, slot)) = unseen {
            let message = format!("`{}` is always empty here", site.expr.env().variable(slot).0);
            let finding = site.finding(site.expr.range_of_read(read), Code::IgnoredField, message);
            findings.push(finding.hint(format!("the platform computes this from {names} alone")));
        }
    }
}

fn step_fields(subject: &Subject, step: &Step, ignored: &mut impl FnMut(Node, &str, &str)) {
    let (node, body) = (subject.node(step.node), subject.body(step));
    let on_kind = || format!("on a `{}` step", step.kind.key());
    if !has_result(&step.kind) {
        for writes in [&step.output, &step.export].into_iter().filter(|writes| !writes.as_.is_empty()) {
            ignored(
                subject.node(writes.node),
                &format!("{}, which has no result", on_kind()),
                "write the data with a `set` step",
            );
        }
        if !step.on_compensate.is_empty()
            && !matches!(step.kind, StepKind::Set(_) | StepKind::Remember(_) | StepKind::Fork(_))
        {
            ignored(
                node.get("onCompensate"),
                &format!("{}, which is never recorded as done", on_kind()),
                "move it to the step whose work it undoes",
            );
        }
    }
    if step.input.from.is_some() && !matches!(step.kind, StepKind::Human(_) | StepKind::Call(_)) {
        ignored(node.get("input"), &on_kind(), "only `human` and `call` steps take an input");
    }
    for level in step
        .kind
        .escalations()
        .iter()
        .filter(|level| level.action != EscalationAction::Raise && subject.source.is_sound_below(level.node))
    {
        ignored(
            subject.node(level.node).get("error"),
            "unless the action is `raise`",
            "write `action: raise`, or remove it",
        );
    }
    match &step.kind {
        StepKind::Listen(listen) if listen.timeout.is_none() => {
            ignored(
                body.get("onTimeout"),
                "without a `timeout`",
                "give the `listen` a `timeout`; a `due` ends nothing",
            );
        }
        StepKind::Call(call) if !matches!(call.callee, Callee::Agent(_)) => {
            ignored(
                body.get("context"),
                "unless an agent is called",
                "ask with a `recall` step, and pass its answer in `input`",
            );
        }
        StepKind::Try(attempt) if let Some(retry) = attempt.retry.as_ref().filter(|retry| retry.delay.is_none()) => {
            for key in ["backoff", "maxDelay"].into_iter().filter(|_| subject.source.sound(retry.node).is_some()) {
                ignored(
                    subject.node(retry.node).get(key),
                    "without a `delay`",
                    "give the `retry` a `delay`, or its attempts follow at once",
                );
            }
        }
        _ => {}
    }
}
