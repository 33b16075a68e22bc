//! A host that answers at random, mostly what is awaited, and keeps its own account of what it was asked to do.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use fastrand::Rng;
use package_sdk::engine::{Activity, ActivityKind, Body, Decided, Id, Input, Intent, Record, State, Status};
use package_sdk::program::Program;
use package_sdk::time::Instant;
use serde_json::{Value, json};

use super::processes::SIGNALS;

pub struct Host<'a> {
    rng: Rng,
    program: &'a Program,
    now: Instant,
    /// Every activity and timer ever seen, so that it can answer late or twice.
    activities: Vec<Activity>,
    timers: Vec<Id>,
    /// The tasks, votes, children and timers that it was asked for, and that have been neither ended nor called off.
    pub outstanding: BTreeSet<Id>,
}

impl<'a> Host<'a> {
    pub fn new(rng: Rng, program: &'a Program) -> Self {
        let (activities, timers, outstanding) = Default::default();
        Self { rng, program, now: Instant::SCENARIO_START, activities, timers, outstanding }
    }

    pub fn next_input(&mut self, state: Option<&State>) -> Input {
        self.now = self.now.checked_add(TimeDelta::minutes(self.rng.i64(0..90))).unwrap();
        let (kind, body) = state.and_then(|state| self.choose(state)).unwrap_or_else(|| match state {
            Some(_) => self.event(),
            None => start(),
        });
        serde_json::from_value(json!({"kind": kind, "body": body, "at": self.now, "actorId": "ada"})).unwrap()
    }

    fn choose(&mut self, state: &State) -> Option<(&'static str, Value)> {
        Some(match self.rng.usize(..100) {
            0..20 if state.status == Status::Suspended => ("command", json!({"action": "resume"})),
            0..50 => {
                let activity = self.rng.choice(&state.activities)?;
                self.answer(activity)?
            }
            50..68 => {
                let timer = state.pending_timers().min_by_key(|timer| timer.due_at)?;
                self.now = self.now.max(timer.due_at);
                ("timer", json!({"timerId": timer.id}))
            }
            68..72 => ("timer", json!({"timerId": self.rng.choice(&self.timers)?})),
            72..76 => {
                let activity = self.rng.choice(&self.activities)?.clone();
                self.answer(&activity)?
            }
            76 => ("task", json!({"activityId": self.rng.choice(&self.activities)?.id, "status": "completed"})),
            77 => {
                ("intent_failed", json!({"activityId": self.rng.choice(&self.activities)?.id, "code": "unknown_role"}))
            }
            78..80 => ("calendar", json!({"key": "shifts"})),
            80 => start(),
            81..85 => ("command", json!({"action": self.rng.choice(["suspend", "suspend", "resume"])})),
            85..87 if state.seq > 6 => ("command", json!({"action": "cancel", "compensate": self.rng.usize(..4) > 0})),
            87..91 => {
                let stage = self.rng.choice(&self.program.spec.stages)?;
                let step = &stage.discretionary.first()?.id;
                ("command", json!({"action": "start_discretionary", "stage": *stage.id, "step": **step}))
            }
            _ => return None,
        })
    }

    fn event(&mut self) -> (&'static str, Value) {
        let id = if self.rng.usize(..8) == 0 { "another" } else { "c-1" };
        ("event", json!({"event": observation(self.rng.choice(SIGNALS).unwrap(), id)}))
    }

    fn answer(&mut self, activity: &Activity) -> Option<(&'static str, Value)> {
        let succeeds = self.rng.usize(..8) > 0;
        let either = |good, bad| if succeeds { good } else { bad };
        let lessons = json!({"lessons": [{"text": "Ask early", "decision": "confirm", "appliesTo": ["c-1"]}]});
        let (kind, mut body) = match activity.kind() {
            ActivityKind::Task | ActivityKind::Agent | ActivityKind::RetroReview => (
                "task",
                json!({"status": either("completed", "cancelled"), "task": {"id": "t-1", "customFields": lessons}}),
            ),
            ActivityKind::Approval => {
                let (voter, outcome) = (
                    self.rng.choice(["ada", "bo"]),
                    self.rng.choice(["approved", "approved", "rejected", "cancelled"]),
                );
                ("approval", json!({"approvalId": voter, "principal": voter, "outcome": outcome, "total": 2}))
            }
            ActivityKind::Skill => {
                ("skill", json!({"status": either("succeeded", "failed"), "output": {"receipt": "R-1"}}))
            }
            ActivityKind::RetroSkill => ("skill", json!({"status": either("succeeded", "failed"), "output": lessons})),
            ActivityKind::Child => ("child", json!({"status": either("completed", "cancelled"), "outcome": "paid"})),
            ActivityKind::Recall => ("recall", json!({"status": either("completed", "timed_out"), "result": {}})),
            ActivityKind::Listen | ActivityKind::Wait | ActivityKind::Retry => return None,
        };
        body["activityId"] = json!(activity.id);
        Some((kind, body))
    }

    pub fn note(&mut self, state: &State, record: &Record) {
        self.activities.extend(state.activities.iter().filter(|it| it.opened_at == state.clock).cloned());
        for intent in &record.intents {
            match intent {
                // The review of the retrospective outlives the instance.
                Intent::CreateTask(task) if &*task.element != "retrospective" => self.open(&task.activity_id),
                Intent::RequestApprovals(vote) => self.open(&vote.activity_id),
                Intent::StartChild(child) => self.open(&child.activity_id),
                Intent::SetTimer { timer_id, .. } => {
                    self.timers.push(timer_id.clone());
                    self.open(timer_id);
                }
                Intent::CancelTask { activity_id: id, .. }
                | Intent::CloseApprovals { activity_id: id, .. }
                | Intent::CancelChild { activity_id: id, .. }
                | Intent::CancelTimer { timer_id: id, .. } => _ = self.outstanding.remove(id),
                _ => {}
            }
        }
        for decision in &record.decisions {
            if let Decided::TimerFired { timer_id, .. } = &decision.kind {
                self.outstanding.remove(timer_id);
            }
        }
        let answered = |id: &&Id| {
            let kind = self.activities.iter().find(|activity| activity.id == **id).map(Activity::kind);
            match record.input.body {
                Body::Task(_) => matches!(kind, Some(ActivityKind::Task | ActivityKind::Agent)),
                Body::Child(_) => kind == Some(ActivityKind::Child),
                Body::IntentFailed(_) => true,
                _ => false,
            }
        };
        if let Some(id) = record.input.body.activity().filter(answered) {
            self.outstanding.remove(id);
        }
    }

    fn open(&mut self, id: &Id) {
        self.outstanding.insert(id.clone());
    }
}

fn start() -> (&'static str, Value) {
    ("start", json!({"instanceId": "i-1", "event": observation("claim.filed", "c-1")}))
}

fn observation(kind: &str, id: &str) -> Value {
    json!({"id": "e-1", "type": "observation.recorded", "observation": kind, "payload": {"id": id}})
}
