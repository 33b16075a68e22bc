//! `unheard_event`: `listen` and `onEvent` hear only what a `correlate` entry routes to the instance.

use std::collections::HashMap;

use super::Subject;
use crate::finding::{Code, Finding};
use crate::model::process::{Signal, StepKind, Trigger};
use crate::shape::{At, Name};
use crate::suggest::closest;

pub fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    let (spec, source) = (subject.spec, subject.source);
    let list = subject.node(spec.node).get("correlate");
    let mut declarations =
        spec.correlate.iter().flat_map(|entry| [entry.node, entry.on.node, name(&entry.on).node]).chain([spec.node]);
    if declarations.any(|node| source.sound(node).is_none()) || (list.exists() && source.sound(list.id).is_none()) {
        return;
    }
    let mut routes: HashMap<_, Vec<_>> = HashMap::new();
    spec.correlate.iter().for_each(|entry| routes.entry(signal(&entry.on)).or_default().push(entry));
    let options = subject.steps().flat_map(|(_, step)| match &step.kind {
        StepKind::Listen(listen) => &listen.any[..],
        _ => &[],
    });
    let triggers = options
        .map(|option| (&option.on, "`listen`"))
        .chain(spec.on_event.iter().map(|entry| (&entry.on, "`onEvent`")));
    for (trigger, user) in triggers.filter(|(trigger, _)| source.is_sound_below(trigger.node)) {
        let (kind, event) = signal(trigger);
        let Some(node) = source.sound(name(trigger).node) else { continue };
        let finding = |why: &str| node.finding(Code::UnheardEvent, format!("this {user} never hears `{event}`: {why}"));
        let named = routes.get(&(kind, event)).map_or(&[][..], Vec::as_slice);
        let mut routed = named.iter().filter(|entry| may_share_source(&entry.on, trigger)).peekable();
        let start = &spec.start;
        let takes_all = signal(&start.on) == (kind, event)
            && start.on.where_.is_none()
            && (start.on.source.is_none() || start.on.source == trigger.source);
        findings.push(match (named.first(), routed.peek().is_some()) {
            (None, _) => {
                let finding = finding("no `correlate` entry routes it to the case");
                match closest(event, routes.keys().filter(|(other, _)| *other == kind).map(|(_, name)| *name)) {
                    Some(meant) => finding.suggest(event, [meant], |meant| node.replace(0..event.len(), meant)),
                    None => finding.hint(format!(
                        "add to `correlate`: `{{on: {{{kind}: {event}}}, key: <the case's key, from event>}}`"
                    )),
                }
            }
            (Some(entry), false) => finding("`correlate` routes it only from another source")
                .related(subject.node(entry.on.node).get("source").focus(), "only from this one"),
            _ if takes_all && routed.all(|entry| entry.key.text == start.key.text) => {
                finding("it reaches the case as a repeated start, which only `correlate` sees")
                    .related(subject.node(name(&start.on).node).focus(), "the same event, with the same key")
                    .hint("move the steps to the `do` of the `correlate` entry")
            }
            _ => continue,
        });
    }
}

fn name(trigger: &Trigger) -> &At<Name> {
    let (Signal::Event(name) | Signal::Observation(name)) = &trigger.signal;
    name
}

fn signal(trigger: &Trigger) -> (&'static str, &str) {
    (trigger.signal.key(), name(trigger))
}

fn may_share_source(a: &Trigger, b: &Trigger) -> bool {
    a.source.as_ref().zip(b.source.as_ref()).is_none_or(|(a, b)| a == b || a.contains("${") || b.contains("${"))
}
