//! An input, in words.

use super::Told;
use crate::engine::{Body, Command, Decided, Event, RecallStatus, SkillStatus, TaskStatus, VoteOutcome};
use crate::json::Json;
use crate::scenario::story::words;

/// ": value", or nothing for an empty one.
pub(super) fn with(value: Option<&Json>) -> String {
    let is_empty = |value: &&Json| value.is_null() || value.as_object().is_some_and(|members| members.is_empty());
    value.filter(|value| !is_empty(value)).map(|value| format!(": {}", words::value(value))).unwrap_or_default()
}

/// " (reason)", or nothing for an empty one.
pub(super) fn aside(reason: &str) -> String {
    if reason.is_empty() { String::new() } else { format!(" ({reason})") }
}

pub(super) fn rule(decision: &Json) -> String {
    let word = |key| decision[key].as_str().unwrap_or_default();
    format!("the rule `{}`: {}{}", word("rule"), word("result").replace('_', " "), aside(word("reason")))
}

impl Told<'_> {
    pub(super) fn input(&self) -> String {
        let input = &self.taken.record.input;
        let by = input.actor_id.as_ref().map(|actor| format!(" by `{actor}`")).unwrap_or_default();
        let sent = |event: &Event| format!("{} is sent{by}{}", words::event(event), with(Some(&event.payload)));
        let step = self.answered_step().unwrap_or_default();
        match &input.body {
            Body::Start(start) => match &start.event {
                Some(event) => sent(event),
                None => format!("a start with given data{}", with(start.data.as_deref())),
            },
            Body::Event { event } => sent(event),
            Body::Task(answer) if answer.status == TaskStatus::Completed => {
                let fields = answer.task.as_ref().map(|task| &task["customFields"]);
                format!("the task of `{step}` is completed{by}{}", with(fields))
            }
            Body::Task(_) => format!("the task of `{step}` is cancelled"),
            Body::Approval(vote) => match vote.outcome {
                Some(VoteOutcome::Approved) => format!("a vote for `{step}`{by}"),
                Some(VoteOutcome::Rejected) => format!("a vote against `{step}`{by}"),
                Some(VoteOutcome::Cancelled) | None => format!("an approval of `{step}` is withdrawn"),
            },
            Body::Skill(answer) if answer.status == SkillStatus::Succeeded => {
                format!("the skill of `{step}` answers{}", with(answer.output.as_deref()))
            }
            Body::Skill(_) => format!("the skill of `{step}` fails"),
            Body::Child(answer) => {
                let outcome = answer.outcome.as_ref().map(|outcome| format!(" as `{outcome}`")).unwrap_or_default();
                format!("the child of `{step}` has ended: {}{outcome}", answer.status.name())
            }
            Body::Recall(answer) if answer.status == RecallStatus::Completed => {
                format!("the knowledge base answers `{step}`{}", with(answer.result.as_deref()))
            }
            Body::Recall(_) => format!("the knowledge base gives `{step}` no answer"),
            Body::Timer { timer_id, .. } => format!("{} fires", self.timer(timer_id.as_deref().unwrap_or_default())),
            Body::IntentFailed(failure) => format!("for `{step}`, {}", words::refusal(failure)),
            Body::Calendar { key } => {
                format!("the calendar `{}` has a new version", key.as_deref().unwrap_or_default())
            }
            Body::Command(Command::StartDiscretionary { step, .. }) => format!("a request{by} to start `{step}`"),
            Body::Command(command) => format!("an order{by} to {}", command.name()),
            Body::Migrated { .. } => "the instance is moved to another version".to_owned(),
        }
    }

    /// Searches the whole journal, because an answer may come after its step has ended.
    fn find<T>(&self, wanted: impl Fn(&Decided) -> Option<T>) -> Option<(&str, T)> {
        let mut decisions = self.instance.records().flat_map(|record| &record.decisions);
        decisions.find_map(|decision| Some((decision.element()?, wanted(&decision.kind)?)))
    }

    fn answered_step(&self) -> Option<&str> {
        let id = self.taken.record.input.body.activity()?;
        let opens =
            |kind: &Decided| matches!(kind, Decided::ActivityOpened { activity, .. } if activity == id).then_some(());
        self.find(opens).map(|(step, ())| step)
    }

    /// "the deadline of `review`".
    pub(super) fn timer(&self, id: &str) -> String {
        let set = self.find(|kind| match kind {
            Decided::TimerSet { timer_id, timer_kind, .. } if **timer_id == *id => Some(*timer_kind),
            _ => None,
        });
        set.map_or_else(|| "a timer".to_owned(), |(element, kind)| words::timer(kind, element))
    }
}
