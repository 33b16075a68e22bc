//! `--trace`: a scenario as a timeline of its steps, the inputs that they cause, and what the engine decides.

mod decisions;
mod inputs;

use anstyle::Style;

use super::{BAD, GOOD};
use crate::report::{Places, printable};
use crate::scenario::story::words::{self, Zone};
use crate::scenario::world::{Instance, Taken};
use crate::scenario::{Failure, Verdict};
use crate::time::Instant;
use crate::work;
use crate::yaml::Node;

const STRONG: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();

/// One input, with all that is needed to tell of it.
struct Told<'a> {
    instance: &'a Instance,
    taken: &'a Taken,
    zone: Zone,
}

/// One line of a timeline.
pub enum Entry {
    /// A step of the scenario. `is_met` is set for an `expect` that holds.
    Step {
        text: String,
        is_met: bool,
    },
    Clock(String),
    Cause(String),
    Effect(String),
    Failure(String),
}

struct Timeline {
    entries: Vec<Entry>,
    zone: Zone,
    shown: Option<Instant>,
}

impl Timeline {
    fn clock(&mut self, now: Instant) {
        if self.shown.replace(now) != Some(now) {
            self.entries.push(Entry::Clock(self.zone.show(now)));
        }
    }

    fn cause(&mut self, text: &str) {
        self.entries.push(Entry::Cause(text.to_owned()));
    }

    /// A line of the log of tasks. It says which task it is about, if there is more than one.
    fn entry(&mut self, entry: &work::Entry, world: &work::World) {
        let task = entry.task.filter(|_| world.tasks.len() > 1).and_then(|task| world.tasks.get(task.0));
        let whose = task.map(|task| format!("[{}] ", task.public_id)).unwrap_or_default();
        let mut lines = entry.text.lines();
        self.cause(&(whose + lines.next().unwrap_or_default()));
        lines.for_each(|line| self.effect(line));
    }

    fn failures(&mut self, failures: &[Failure]) {
        self.entries.extend(failures.iter().map(|failure| Entry::Failure(failure.message.clone())));
    }

    fn effect(&mut self, text: &str) {
        self.entries.push(Entry::Effect(text.to_owned()));
    }
}

pub fn trace(verdict: &Verdict, places: &Places) -> String {
    let title = printable(&format!("{}: {}", verdict.scenario.source.path, verdict.scenario.file.name));
    let line = |entry: Entry| match entry {
        Entry::Step { text, is_met: true } => format!("  {STRONG}{}{STRONG:#}  {GOOD}ok{GOOD:#}\n", printable(&text)),
        Entry::Step { text, is_met: false } => format!("  {STRONG}{}{STRONG:#}\n", printable(&text)),
        Entry::Clock(text) => format!("    {FAINT}@ {text}{FAINT:#}\n"),
        Entry::Cause(text) => format!("    > {}\n", printable(&text)),
        Entry::Effect(text) => format!("        {}\n", printable(&text)),
        Entry::Failure(text) => format!("    {BAD}FAILED{BAD:#} {}\n", printable(&text)),
    };
    let lines: String = timeline(verdict, places).into_iter().map(line).collect();
    format!("{STRONG}trace of {title}{STRONG:#}\n{lines}\n")
}

pub fn timeline(verdict: &Verdict, places: &Places) -> Vec<Entry> {
    let (source, story) = (&verdict.scenario.source, &verdict.story);
    let mut timeline = Timeline { entries: Vec::new(), zone: story.zone, shown: None };
    let journals = verdict
        .instances
        .iter()
        .flat_map(|instance| instance.journal.iter().map(move |taken| Told { instance, taken, zone: story.zone }));
    let mut inputs: Vec<_> = journals.collect();
    inputs.sort_by_key(|told| told.taken.number);
    let (mut inputs, mut failures, mut logged) = (inputs.into_iter().peekable(), 0, 0);
    for beat in &story.beats {
        let node = source.document.node(beat.node);
        let failed = &verdict.failures[std::mem::replace(&mut failures, beat.failures)..beat.failures];
        if node.exists() {
            let is_met = failed.is_empty() && node.has("expect");
            let (line, what) = (places.of(&node.focus()).line, heading(node));
            let file = node.span().file;
            let opening = file.path().file_name().filter(|_| file != *source.document.file());
            let of = opening.map(|name| format!(" of {}", name.to_string_lossy())).unwrap_or_default();
            timeline.entries.push(Entry::Step { text: format!("line {line}{of}: {what}"), is_met });
        }
        while let Some(told) = inputs.next_if(|told| told.taken.number <= beat.inputs) {
            timeline.clock(told.taken.record.input.at);
            timeline.cause(&(whose(told.instance, verdict) + &told.input()));
            told.decisions().for_each(|line| timeline.effect(&line));
        }
        timeline.clock(beat.clock);
        beat.stray.iter().for_each(|stray| timeline.cause(&stray.headline()));
        beat.rule_decisions.iter().for_each(|decision| timeline.cause(&inputs::rule(decision)));
        if let Some(world) = &verdict.work {
            world.log[logged..beat.inputs].iter().for_each(|entry| timeline.entry(entry, world));
            logged = beat.inputs;
        }
        timeline.failures(failed);
    }
    timeline.failures(&verdict.failures[failures..]);
    timeline.entries
}

/// The kind of a step and what it is about.
fn heading(step: Node) -> String {
    let Some((kind, content)) = step.entries().next().filter(|_| !step.key().exists()) else {
        return step.key().text().to_owned();
    };
    let subject = ["step", "observation", "event", "check"].iter().find_map(|key| content.get(key).as_str());
    let about = match subject {
        Some(subject) => subject.to_owned(),
        None if kind.text() == "expect" => content.entries().map(|(key, _)| key.text()).collect::<Vec<_>>().join(", "),
        None if content.entries().len() > 0 => words::value(&content.to_json()),
        None => content.text().to_owned(),
    };
    format!("{} {about}", kind.text()).trim_end().to_owned()
}

/// Says which instance an input is for, if there is more than one.
fn whose(instance: &Instance, verdict: &Verdict) -> String {
    let children =
        || verdict.instances.iter().filter(|other| other.parent.is_some() && other.program.key == instance.program.key);
    match children().position(|child| child.id == instance.id) {
        _ if verdict.instances.len() == 1 => String::new(),
        Some(_) if children().count() == 1 => format!("[child {}] ", instance.program.key),
        Some(index) => format!("[child {} #{}] ", instance.program.key, index + 1),
        None => format!("[{}] ", instance.key),
    }
}
