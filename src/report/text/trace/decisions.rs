//! The decisions of one input, in words and with their reasons.

use super::Told;
use super::inputs::{aside, with};
use crate::engine::{
    ActivityKind, CancelReason, Decided, Decision, ExitCause, Ignored, Intent, NoRetrospective, TimerState,
    VerdictCause,
};
use crate::json::Json;
use crate::model::process::{EscalationAction, ForkMode, StepKind};
use crate::scenario::story::words::{self, error, expression};
use crate::shape::Name;
use crate::suggest::{count, listing};
use crate::time::Instant;

fn names(names: &[Name]) -> String {
    listing(names.iter().map(|name| &**name))
}

fn because(guard: &Option<Name>) -> String {
    guard.as_ref().map(|guard| format!(", because {} holds", expression(guard))).unwrap_or_default()
}

impl Told<'_> {
    pub(super) fn decisions(&self) -> impl Iterator<Item = String> {
        let record = &self.taken.record;
        let decided = (0..record.decisions.len()).filter_map(|index| self.decision(&record.decisions[index..]));
        decided.chain(record.intents.iter().filter_map(|intent| self.thaw(intent)))
    }

    /// A suspension stops and restarts timers without a decision.
    fn thaw(&self, intent: &Intent) -> Option<String> {
        let Intent::SetTimer { timer_id, due_at, state: TimerState::Pending, .. } = intent else { return None };
        let decisions = || self.taken.record.decisions.iter().map(|decision| &decision.kind);
        let is_told = |kind: &Decided| matches!(kind, Decided::TimerSet { timer_id: id, .. } | Decided::TimerRescheduled { timer_id: id, .. } if id == timer_id);
        (!decisions().any(is_told))
            .then(|| format!("{} runs again, set {}", self.timer(timer_id), self.moment(*due_at)))
    }

    fn moment(&self, due: Option<Instant>) -> String {
        due.map_or_else(|| "but frozen".to_owned(), |due| format!("for {}", self.zone.show(due)))
    }

    /// Tells the first of `decisions`, unless the input has said it.
    fn decision(&self, decisions: &[Decision]) -> Option<String> {
        let (Decision { kind, element }, later) = decisions.split_first()?;
        let id = element.as_deref().unwrap_or("process");
        Some(match kind {
            Decided::Started { key, .. } => format!("the instance starts, with the key `{key}`"),
            Decided::Correlated { .. } if id == "start" => "it has already started, so nothing is set".to_owned(),
            Decided::Correlated { .. } => format!("{} routes it here", words::element(id)),
            Decided::EventMatched { .. } => format!("{} takes it", words::element(id)),
            Decided::DataSet { fields } => format!("{} sets {}", words::element(id), self.writes(fields, later)),
            Decided::StageEntered { entry, run: 1 } => format!("the stage `{id}` opens{}", because(entry)),
            Decided::StageEntered { entry, run } => format!("the stage `{id}` opens for run {run}{}", because(entry)),
            Decided::StageExited { cause: ExitCause::Exit, exit } => {
                format!("the stage `{id}` closes{}", because(exit))
            }
            Decided::StageExited { cause: ExitCause::WorkDone, .. } => {
                format!("the stage `{id}` closes, its work done")
            }
            Decided::StageExited { .. } => format!("the stage `{id}` closes with the instance"),
            Decided::MilestoneReached { when, .. } => {
                format!("the milestone `{id}` is reached: {} holds", expression(when))
            }
            Decided::MilestoneLost { when, .. } => {
                format!("the milestone `{id}` is lost: {} no longer holds", expression(when))
            }
            Decided::DiscretionaryStarted { .. } => format!("`{id}` is started"),
            Decided::StepSkipped { when } => format!("`{id}` is skipped, because {} does not hold", expression(when)),
            Decided::StepCompleted => format!("`{id}` {}", self.memo(id).unwrap_or_else(|| "is done".to_owned())),
            Decided::StepTimedOut { .. } => format!("`{id}` times out"),
            Decided::ActivityOpened { activity, activity_kind } => {
                format!("`{id}` {}", self.opening(id, activity, *activity_kind)?)
            }
            Decided::ActivityCancelled { reason, .. } => {
                format!("`{id}` is cancelled, because {}", cancellation(*reason))
            }
            Decided::ApprovalDecided { outcome, cause: VerdictCause::Due, .. } => {
                format!("`{id}` is {} by its `onDue`", outcome.name())
            }
            Decided::ApprovalDecided { outcome, approved_by, rejected_by, .. } => {
                format!("`{id}` is {}: {} for, {} against", outcome.name(), approved_by.len(), rejected_by.len())
            }
            Decided::RecallTimedOut { reason, .. } => format!("`{id}` goes without an answer{}", aside(reason)),
            Decided::ListenMatched { option, .. } => format!("`{id}` hears it with `any[{option}]`"),
            Decided::TableDecided { table, inputs, rules, .. } => {
                let rows: Vec<_> = rules.iter().map(|row| format!("`rules[{row}]`")).collect();
                let rows = if rows.is_empty() { "no row".to_owned() } else { rows.join(", ") };
                let inputs: Json = inputs.iter().map(|(name, value)| (&**name, value.clone())).collect();
                format!("`{id}` takes {rows} of the table `{table}` for {}", words::value(&inputs))
            }
            Decided::ForkStarted { mode: ForkMode::All, branches } => {
                format!("`{id}` starts the branches {}", names(branches))
            }
            Decided::ForkStarted { branches, .. } => format!("`{id}` lets the branches {} compete", names(branches)),
            Decided::ForkCompleted { finished, .. } => format!("`{id}` is done, with {} finished", names(finished)),
            Decided::ErrorRaised { error: raised, .. } => format!("`{id}` raises {}", error(raised)),
            Decided::RetryScheduled { attempt, .. } => format!("`{id}` will try again: retry {attempt}"),
            Decided::ErrorCaught { clause, error } => {
                format!("`{id}` catches `{}` with `catch[{clause}]`", error.type_)
            }
            Decided::ErrorHandled => format!("`{id}` has handled the error"),
            Decided::CompensationStarted(undoing) if undoing.steps.is_empty() => {
                "there is nothing to compensate".to_owned()
            }
            Decided::CompensationStarted(undoing) => format!("compensation begins for {}", names(&undoing.steps)),
            Decided::Compensated(undoing) if undoing.steps.is_empty() => return None,
            Decided::Compensated(_) => "compensation is over".to_owned(),
            Decided::TimerSet { timer_kind, due_at, provisional, .. } => {
                let doubt = aside(if *provisional { "provisional" } else { "" });
                format!("{} is set {}{doubt}", words::timer(*timer_kind, id), self.moment(*due_at))
            }
            Decided::TimerRescheduled { timer_id, due_at, cause, .. } => {
                format!(
                    "{} is set anew {}{}",
                    self.timer(timer_id),
                    self.moment(*due_at),
                    aside(&cause.name().replace('_', " "))
                )
            }
            Decided::TimerKept { timer_id, error: why } => {
                format!("{} stays as it is, because of {}", self.timer(timer_id), error(why))
            }
            Decided::Interrupted { stage: Some(stage) } => format!("`{id}` interrupts the stage `{stage}`"),
            Decided::Interrupted { stage: None } => format!("`{id}` interrupts the whole instance"),
            Decided::Escalated { level, action, to } => {
                let deed = match action {
                    EscalationAction::Remind => "a reminder".to_owned(),
                    EscalationAction::Notify => format!("a notice to {}", words::people(to)),
                    EscalationAction::Reassign => format!("it is reassigned to {}", words::people(to)),
                    EscalationAction::Raise => "an error".to_owned(),
                };
                format!("`{id}` is escalated to level {level}: {deed}")
            }
            Decided::EscalationSkipped { level: Some(level), .. } => {
                format!("`{id}` goes without escalation level {level}")
            }
            Decided::EscalationSkipped { level: None, .. } => format!("`{id}` goes without its `onDue`"),
            Decided::SlaWarning { .. } => format!("{} is near its deadline", words::element(id)),
            Decided::SlaBreached { .. } => format!("{} has missed its deadline", words::element(id)),
            Decided::SlaFailed { error: why, .. } => {
                format!("{} has no deadline, because of {}", words::element(id), error(why))
            }
            Decided::DeadlineMigrated { .. } => format!("the deadline of {} is counted anew", words::element(id)),
            Decided::Suspended { reason, .. } => format!("the instance is suspended{}", aside(reason)),
            Decided::Resumed { .. } => "the instance resumes".to_owned(),
            Decided::Deferred { .. } => "this is put off until the instance resumes".to_owned(),
            Decided::Replayed { input } => format!("the {input} input that was put off is taken now"),
            Decided::CancelRequested { reason, .. } => format!("all work is stopped{}", aside(reason)),
            Decided::Cancelled { .. } => "the instance is cancelled".to_owned(),
            Decided::Completed { outcome } => match element {
                Some(id) => format!("`{id}` completes the instance as `{outcome}`"),
                None => format!("the instance completes as `{outcome}`, all its stages done"),
            },
            Decided::Failed { error: why, .. } => format!("the instance fails with {}", error(why)),
            Decided::ProjectionIncomplete { paths } => {
                format!("`memory` cannot compute {}", listing(paths.iter().map(String::as_str)))
            }
            Decided::RetrospectiveSkipped(why) => format!(
                "there is no retrospective, because {}",
                match why {
                    NoRetrospective::Guarded { when } => format!("{} does not hold", expression(when)),
                    NoRetrospective::GuardFailed { error: why } => format!("its `when` fails with {}", error(why)),
                    NoRetrospective::CaseUnknown { .. } => "`memory.case.key` gives no key".to_owned(),
                }
            ),
            Decided::RetrospectiveFailed { error } => format!("the retrospective fails with `{}`", error.type_),
            Decided::RetrospectiveProposed { proposed } => {
                format!("the retrospective proposes {}", count(*proposed, "lesson"))
            }
            Decided::RetrospectiveDone { confirmed, .. } => {
                format!("the retrospective ends with {}", count(*confirmed, "confirmed lesson"))
            }
            Decided::Ignored(why) => match element {
                Some(id) => format!("`{id}` has no effect, because {}", ignorance(why)),
                None => format!("this has no effect, because {}", ignorance(why)),
            },
            Decided::TaskCompleted { .. }
            | Decided::Vote { .. }
            | Decided::SkillSucceeded { .. }
            | Decided::ChildCompleted { .. }
            | Decided::RecallCompleted { .. }
            | Decided::IntentFailed { .. }
            | Decided::TimerFired { .. } => return None,
        })
    }

    /// Only the data at the end of an input is kept, so a field that it writes again goes without its value here.
    fn writes(&self, paths: &[String], later: &[Decision]) -> String {
        let write = |path: &String| {
            let is_final = !later.iter().any(|decision| words::changes(decision, path));
            match words::field(&self.taken.written, path).filter(|_| is_final) {
                Some(value) => format!("{path} = {}", words::value(value)),
                None => path.clone(),
            }
        };
        paths.iter().map(write).collect::<Vec<_>>().join(", ")
    }

    fn memo(&self, step: &str) -> Option<String> {
        self.taken.record.intents.iter().find_map(|intent| match intent {
            Intent::Remember(memo) if *memo.element == *step => {
                Some(format!("remembers {}", words::value(&serde_json::json!(memo.content))))
            }
            _ => None,
        })
    }

    /// What a step asks for when it begins to wait. A pause says nothing: its timer follows.
    fn opening(&self, step: &str, id: &str, kind: ActivityKind) -> Option<String> {
        let request = self.taken.record.intents.iter().find_map(|intent| match intent {
            Intent::CreateTask(task) if *task.activity_id == *id => {
                Some(format!("gives the task \"{}\" to {}", task.title, words::people(&task.assign)))
            }
            Intent::RequestApprovals(vote) if *vote.activity_id == *id => {
                Some(format!("asks {} to vote", words::people(&vote.approvers)))
            }
            Intent::InvokeSkill(call) if *call.activity_id == *id => {
                Some(format!("calls the skill `{}`{}", call.skill, with(Some(&call.input))))
            }
            Intent::StartChild(call) if *call.activity_id == *id => {
                Some(format!("starts the child `{}`", call.process))
            }
            Intent::Recall { activity_id, .. } if **activity_id == *id => Some("asks the knowledge base".to_owned()),
            _ => None,
        });
        let outline = &self.instance.program.outline;
        match outline.step_named(step).map(|step| &outline[step].step.kind) {
            Some(StepKind::Listen(listen)) if kind == ActivityKind::Listen => {
                Some(format!("listens for {}", words::options(listen)))
            }
            _ => request,
        }
    }
}

fn cancellation(reason: CancelReason) -> &'static str {
    match reason {
        CancelReason::StageExited => "its stage closes",
        CancelReason::BranchLost => "another branch has won",
        CancelReason::BranchFailed => "another branch has failed",
        CancelReason::Error => "of that error",
        CancelReason::Interrupted => "a timer interrupts it",
        CancelReason::Completed => "the instance completes",
        CancelReason::Failed => "the instance fails",
        CancelReason::Cancelled => "the instance is cancelled",
    }
}

fn ignorance(why: &Ignored) -> &'static str {
    match why {
        Ignored::InstanceClosed { .. } | Ignored::CommandTooLate { .. } => "the instance is closed",
        Ignored::NoMatch { .. } => "no `correlate`, `onEvent` or `listen` takes it",
        Ignored::Stale { .. } | Ignored::StaleTimer { .. } => "nothing waits for it any more",
        Ignored::NotRunning { .. } => "the instance is not running",
        Ignored::NotSuspended { .. } => "the instance is not suspended",
        Ignored::Closing { .. } => "the instance is already being cancelled",
        Ignored::StageNotActive { .. } => "the stage is not open",
        Ignored::NoDeadlines { .. } => "this version keeps no deadlines",
        Ignored::SlaWarning { .. } => "the warning has been given",
        Ignored::SlaBreached { .. } => "the deadline has been missed",
        Ignored::SlaFailed { .. } => "there is no deadline",
    }
}
