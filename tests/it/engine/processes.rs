//! Random processes over the objects of the `claims` fixture.

use fastrand::Rng;
use serde_json::{Value, json};

pub const SIGNALS: [&str; 4] = ["claim.amended", "claim.held", "claim.released", "claim.disputed"];

const KEY: &str = "string(event.payload.id)";
const DEEPEST: usize = 3;

struct Author<'a> {
    rng: &'a mut Rng,
    ids: usize,
    /// The steps that have an `onCompensate`.
    undoable: Vec<String>,
}

pub fn process(rng: &mut Rng) -> Value {
    let spec = Author { rng, ids: 0, undoable: Vec::new() }.spec();
    json!({"apiVersion": "taimen.ai/v1", "kind": "Process", "key": "generated", "spec": spec})
}

impl Author<'_> {
    fn one_in(&mut self, chances: usize) -> bool {
        self.rng.usize(..chances) == 0
    }

    fn pick(&mut self, options: Value) -> Value {
        self.rng.choice(options.as_array().unwrap()).unwrap().clone()
    }

    /// Sets `key` once in `chances` times.
    fn maybe(&mut self, chances: usize, object: &mut Value, key: &str, make: impl FnOnce(&mut Self) -> Value) {
        if self.one_in(chances) {
            object[key] = make(self);
        }
    }

    fn some(&mut self, count: std::ops::RangeInclusive<usize>, mut make: impl FnMut(&mut Self) -> Value) -> Value {
        (0..self.rng.usize(count)).map(|_| make(self)).collect()
    }

    fn id(&mut self) -> String {
        self.ids += 1;
        format!("e{}", self.ids)
    }

    fn spec(&mut self) -> Value {
        let mut spec = json!({
            "version": 1, "displayName": "Generated", "identity": {"agent": "clerk"}, "calendar": "shifts",
            "data": {"type": "object", "properties": {
                "count": {"type": "integer"}, "amount": {"type": "number"}, "note": {"type": "string"},
                "until": {"type": "string", "format": "date-time"},
            }},
            "start": {"on": {"observation": "claim.filed"}, "key": KEY, "set": {
                "count": "0", "amount": "40.0", "note": "''", "until": "instance.clock + duration('30h')",
            }},
            "decisions": [{
                "id": "route", "hitPolicy": "first",
                "inputs": [{"id": "count", "expr": "data.count"}], "outputs": [{"id": "way", "type": "string"}],
                "rules": [{"when": {"count": "<2"}, "then": {"way": "a"}}, {"when": {"count": "<12"}, "then": {"way": "b"}}],
            }],
        });
        let mut previous = None;
        spec["stages"] = self.some(1..=3, |author| author.stage(&mut previous));
        spec["correlate"] = SIGNALS.iter().map(|signal| self.correlation(signal)).collect();
        spec["onEvent"] = self.some(0..=2, |author| json!({"on": author.trigger(), "do": author.block(2)}));
        if self.one_in(2) {
            spec["onEvent"].as_array_mut().unwrap().extend([
                json!({"on": {"observation": "claim.held"}, "do": [{"id": "hold", "suspend": {}}]}),
                json!({"on": {"observation": "claim.released"}, "do": [{"id": "release", "resume": {}}]}),
            ]);
        }
        spec["timers"] = self.some(0..=1, Self::timer);
        self.maybe(2, &mut spec, "due", Self::due);
        spec["memory"] = json!({"case": {"key": "instance.key"}, "facts": {"share": "10 / data.count"}});
        self.maybe(
            3,
            &mut spec,
            "retrospective",
            |_| json!({"skill": "pay@1", "taskType": "review", "assign": [{"role": "accountant"}]}),
        );
        spec
    }

    fn correlation(&mut self, signal: &str) -> Value {
        let mut entry = json!({"on": {"observation": signal}, "key": KEY});
        self.maybe(2, &mut entry, "set", Self::writes);
        self.maybe(6, &mut entry, "do", |author| author.block(2));
        entry
    }

    fn stage(&mut self, previous: &mut Option<String>) -> Value {
        let id = self.id();
        let mut stage = json!({"id": id, "steps": self.some(3..=5, Self::stage_step)});
        if let Some(previous) = previous.replace(id).filter(|_| !self.one_in(3)) {
            stage["entry"] = self.pick(json!([
                format!("stage.{previous}.completed"),
                format!("stage.{previous}.completed || data.count > 1")
            ]));
            stage["repeatable"] = self.one_in(5).into();
        }
        self.maybe(6, &mut stage, "exit", |_| json!("data.count > 4"));
        stage["milestones"] = self.some(0..=1, |author| json!({"id": author.id(), "when": author.guard()}));
        stage["timers"] = self.some(0..=1, Self::timer);
        stage["discretionary"] = self.some(0..=1, |author| author.step(2));
        stage
    }

    /// Most catch their errors, so that an instance outlives its first one.
    fn stage_step(&mut self) -> Value {
        let step = self.step(0);
        if self.one_in(4) {
            return step;
        }
        json!({"id": self.id(), "try": {"do": [step], "catch": [{"do": [{"id": self.id(), "set": {"note": "'caught'"}}]}]}})
    }

    fn timer(&mut self) -> Value {
        json!({"id": self.id(), "at": self.moment(), "interrupting": self.one_in(4), "do": self.block(2)})
    }

    fn trigger(&mut self) -> Value {
        let mut trigger = json!({"observation": self.pick(json!(SIGNALS))});
        self.maybe(4, &mut trigger, "where", Self::guard);
        trigger
    }

    fn guard(&mut self) -> Value {
        self.pick(json!(["data.count % 2 == 0", "data.count < 3", "data.count > 0", "data.until > instance.clock"]))
    }

    /// Now and then, one that fails.
    fn writes(&mut self) -> Value {
        match self.rng.usize(..24) {
            0 => json!({"count": "6 / (data.count - 1)"}),
            1..=6 => json!({"until": "instance.clock + duration('9h')"}),
            _ => json!({"count": "data.count + 1"}),
        }
    }

    fn moment(&mut self) -> Value {
        self.pick(json!(["PT0S", "PT3H", "P1D", "P4D", "P2W", {"at": "data.until"}, {"at": "cal.addWorkdays(data.until, 2)"}]))
    }

    fn due(&mut self) -> Value {
        self.pick(json!([
            "PT5H", {"at": "data.until"}, {"duration": "P2D", "warnBefore": "PT6H"},
            {"workdays": 2, "warnBefore": {"workdays": 1}}, {"workhours": 5, "warnBefore": {"workhours": 1}},
            {"workdays": {"expr": "4 / data.count"}},
        ]))
    }

    fn with_escalations(&mut self, mut step: Value) -> Value {
        self.maybe(2, &mut step, "due", Self::due);
        step["escalations"] = self.some(0..=2, |author| {
            let mut level = author.pick(json!([
                {"action": "remind"}, {"action": "notify", "to": [{"role": "accountant"}]},
                {"action": "reassign", "to": [{"agent": "clerk"}]}, {"action": "raise", "error": {"type": "late"}},
            ]));
            level["after"] = author.pick(json!(["due", "PT4H", "P3D"]));
            level
        });
        step
    }

    fn with_timeout(&mut self, mut step: Value, depth: usize) -> Value {
        self.maybe(3, &mut step, "due", Self::due);
        if self.one_in(2) {
            step["timeout"] = self.pick(json!(["PT1H", "P2D"]));
            self.maybe(2, &mut step, "onTimeout", |author| author.block(depth + 1));
        }
        step
    }

    fn block(&mut self, depth: usize) -> Value {
        self.some(1..=2, |author| author.step(depth))
    }

    fn step(&mut self, depth: usize) -> Value {
        let id = self.id();
        let (kind, body) = match self.rng.usize(..if depth < DEEPEST { 10 } else { 7 }) {
            0..=3 => self.waiting(depth.min(DEEPEST)),
            4..=6 => self.immediate(),
            _ => self.nesting(depth + 1),
        };
        let mut step = json!({"id": id, kind: body});
        // The check refuses a step after one that always ends its block.
        self.maybe(if matches!(kind, "raise" | "complete") { 1 } else { 8 }, &mut step, "when", Self::guard);
        self.maybe(4, &mut step, "output", |author| json!({"as": author.writes()}));
        if depth < DEEPEST && self.one_in(3) {
            step["onCompensate"] = self.block(depth + 2);
            self.undoable.push(id);
        }
        step
    }

    fn waiting(&mut self, depth: usize) -> (&'static str, Value) {
        match self.rng.usize(..if depth < DEEPEST { 6 } else { 4 }) {
            0 => ("human", self.with_escalations(json!({"taskType": "review", "assign": [{"role": "accountant"}]}))),
            1 => {
                let quorum = self.pick(json!(["all", "any", {"atLeast": 2}, {"percent": 50}]));
                let mut vote = json!({"approvers": [{"role": "accountant"}, {"agent": "clerk"}], "quorum": quorum});
                self.maybe(2, &mut vote, "onDue", |author| author.pick(json!(["approve", "reject", "escalate"])));
                self.maybe(4, &mut vote, "earlyDecision", |_| false.into());
                ("approve", self.with_escalations(vote))
            }
            2 => {
                let mut call = self.pick(json!([
                    {"skill": "pay@1", "input": {"amount": "data.amount"}}, {"agent": "clerk"}, {"process": "claim"},
                ]));
                self.maybe(3, &mut call, "timeout", Self::moment);
                self.maybe(3, &mut call, "due", Self::due);
                ("call", call)
            }
            3 => ("wait", self.moment()),
            4 => ("recall", self.with_timeout(json!({"anchors": [{"case": true}]}), depth)),
            _ => {
                let options = self.some(1..=2, |author| {
                    let mut option = json!({"on": author.trigger()});
                    author.maybe(2, &mut option, "do", |author| author.block(depth + 1));
                    option
                });
                ("listen", self.with_timeout(json!({"any": options}), depth))
            }
        }
    }

    fn immediate(&mut self) -> (&'static str, Value) {
        match self.rng.usize(..32) {
            0 => ("raise", json!({"type": "late", "status": 409})),
            1 => ("complete", json!({"outcome": "early"})),
            2 => ("suspend", json!({})),
            3 => ("resume", json!({})),
            4..=9 => (
                "compensate",
                self.rng.choice(&self.undoable).filter(|_| self.rng.bool()).map_or(json!("all"), |id| json!([id])),
            ),
            10..=12 => ("decide", json!({"table": "route"})),
            13..=15 => ("remember", json!({"facts": {"count": "data.count"}})),
            _ => ("set", self.writes()),
        }
    }

    fn nesting(&mut self, depth: usize) -> (&'static str, Value) {
        match self.rng.usize(..5) {
            0 => ("do", self.block(depth)),
            1 | 2 => {
                let branches = self.some(2..=3, |author| json!({"id": author.id(), "do": author.block(depth)}));
                ("fork", json!({"mode": self.pick(json!(["all", "compete"])), "branches": branches}))
            }
            _ => {
                let mut attempt = json!({"do": self.block(depth)});
                self.maybe(2, &mut attempt, "retry", |author| {
                    author.pick(json!([{"limit": 1}, {"limit": 2, "delay": "PT1H", "backoff": "exponential"}]))
                });
                attempt["catch"] = self.some(1..=2, |author| {
                    json!({"errors": author.pick(json!([{}, {}, {"type": "late"}, {"status": 422}])), "do": author.block(depth)})
                });
                ("try", attempt)
            }
        }
    }
}
