//! `inexact_duration` and `escalation_without_due`: timers that do not count what they seem to.

use super::Subject;
use crate::finding::{Code, Finding, Safety};
use crate::model::process::{After, StepKind};
use crate::yaml::Node;

const FAILS_STEP: &str = "the step fails with `invalid_duration`";

pub fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    let mut period = |node: Node, effect: &str| findings.extend(inexact(node, effect));
    let due = |node: Node, period: &mut dyn FnMut(Node, &str)| {
        for length in [node, node.get("duration"), node.get("warnBefore")] {
            period(length, "the deadline is never set");
        }
    };
    due(subject.node(subject.spec.node).get("due"), &mut period);
    for timer in &subject.outline.timers {
        let effect = if timer.stage.is_some() { "the case fails as the stage opens" } else { "no case can start" };
        period(subject.node(timer.declared(subject.spec).node).get("at"), effect);
    }
    for (_, step) in subject.steps() {
        let body = subject.body(step);
        match &step.kind {
            StepKind::Wait(_) => period(body, FAILS_STEP),
            StepKind::Try(_) => {
                period(body.get("retry").get("delay"), "it counts as zero and retries follow at once");
                period(body.get("retry").get("maxDelay"), "it limits nothing");
            }
            StepKind::Call(_) | StepKind::Listen(_) | StepKind::Recall(_) => period(body.get("timeout"), FAILS_STEP),
            _ => {}
        }
        step.kind.due().iter().for_each(|_| due(body.get("due"), &mut period));
        step.kind.escalations().iter().for_each(|level| period(subject.node(level.after.node), FAILS_STEP));
    }
    for (_, step) in subject.steps().filter(|(_, step)| step.kind.due().is_none()) {
        let hint = "give the step a `due`";
        for level in step.kind.escalations().iter().filter(|level| matches!(level.after.value, After::Due)) {
            let message = format!("`{}` has no `due`, so this level fires as soon as the step opens", step.id);
            findings.push(subject.node(level.after.node).finding(Code::EscalationWithoutDue, message).hint(hint));
        }
        if let StepKind::Approve(approve) = &step.kind
            && let Some(on_due) = &approve.on_due
        {
            let message = format!("`{}` has no `due`, so `onDue` never applies", step.id);
            findings.push(subject.node(on_due.node).key().finding(Code::EscalationWithoutDue, message).hint(hint));
        }
    }
}

fn inexact(node: Node, effect: &str) -> Option<Finding> {
    let text = node.as_str()?;
    let body = text.strip_prefix('P')?;
    let (date, time) = body.split_at(body.find('T').unwrap_or(body.len()));
    if !date.contains(['Y', 'M']) {
        return None;
    }
    let days = date.split_inclusive(['Y', 'M', 'W', 'D']).try_fold(0u64, |days, part| {
        let (count, length) = [('Y', 365), ('M', 30), ('W', 7), ('D', 1)]
            .into_iter()
            .find_map(|(unit, length)| Some((part.strip_suffix(unit)?, length)))?;
        days.checked_add(count.parse::<u64>().ok()?.checked_mul(length)?)
    })?;
    let meant = format!("P{days}D{time}");
    let hint = match date.strip_suffix('M').filter(|count| time.is_empty() && !count.contains('Y')) {
        Some(count) => format!("write it in days, such as `{meant}`; minutes are written `PT{count}M`"),
        None => format!("write it in days, such as `{meant}`"),
    };
    let finding = node.finding(Code::InexactDuration, format!("months and years have no fixed length, so {effect}"));
    Some(finding.hint(hint).fix(Safety::Unsafe, format!("write `{meant}`"), node.replace(0..text.len(), &meant)))
}
