//! Small processes, fed with inputs in the journal's format.

mod commands;
mod deadlines;
mod flow;
mod hosts;
mod memory;
mod migration;
mod refusals;

use std::sync::Arc;

use serde_json::json;

use super::*;
use crate::package::{Environment, Selection, Workspace};
use crate::time::{Instant, parse_duration};
use crate::{check, source};

const INSTANCE: &str = "11111111-1111-4111-8111-111111111111";

/// A Monday.
const START: &str = "2026-03-02T09:00:00Z";

const PROCESS: &str = "
version: 1
displayName: Claim
identity: {agent: robot}
owner: [{role: chief}]
data:
  type: object
  properties:
    count: {type: integer}
    note: {type: string}
    until: {type: string, format: date-time}
    extra: {type: object}
start: {on: {observation: claim.filed}, key: string(event.payload.id)}
";

/// The key, kind and spec of what the processes refer to.
const OBJECTS: [(&str, &str, &str); 7] = [
    ("robot", "Agent", "{displayName: Robot, identity: {kind: service, permissions: [tasks.read]}, placement: none}"),
    ("chief", "Role", "{name: Chief}"),
    ("agent", "Role", "{name: Agent}"),
    (
        "job",
        "TaskType",
        "{displayName: Job, lifecycleSchema: {initialStatus: new, transitions: [{from: new, to: [over]}],
          statuses: [{key: new, category: active}, {key: over, category: terminal_success}]}}",
    ),
    (
        "think",
        "Skill",
        "{version: '1', sideEffects: none, riskLevel: low, contract: {inputs: {type: object}, outputs: {type: object},
          implementation: {protocol: local, entrypoint: 'skills:think'}}}",
    ),
    (
        "desk",
        "Calendar",
        "{displayName: Desk, timezone: UTC, years: [{year: 2026}],
          workingHours: {intervals: [{from: '09:00', to: '17:00'}]}}",
    ),
    ("dates", "Calendar", "{displayName: Dates, timezone: UTC, years: [{year: 2026}]}"),
];

/// One instance and its host's clock.
struct Case {
    program: Arc<Program>,
    calendars: Calendars,
    revision: Revision,
    state: Option<State>,
    now: Instant,
}

impl Case {
    /// `spec` adds to [`PROCESS`]. In it, `TASK` stands for what every `human` step needs.
    fn new(spec: &str) -> Self {
        let spec = format!("{PROCESS}{spec}").replace("TASK", "taskType: job, assign: [{role: agent}]");
        let mut files = source::Memory::default();
        let mut add = |path: String, key, kind, spec: &str| {
            let spec = spec.replace('\n', "\n  ");
            files.insert(path, format!("apiVersion: taimen.ai/v1\nkind: {kind}\nkey: {key}\nspec:\n  {spec}\n"));
        };
        add("/claims/package.yaml".into(), "claims", "Package", "{version: 1.0.0, displayName: Claims}");
        for (key, kind, spec) in OBJECTS.into_iter().chain([("claim", "Process", spec.as_str())]) {
            let folder = match kind {
                "Process" => "processes".to_owned(),
                "TaskType" => "task-types".to_owned(),
                _ => format!("{}s", kind.to_lowercase()),
            };
            add(format!("/claims/{folder}/{key}.yaml"), key, kind, spec);
        }
        let selection = Selection { working_directory: "/claims".into(), paths: Vec::new(), installation: None };
        let analysis = check::analyse(Workspace::load(&files, &selection, &Environment::default()));
        let errors: Vec<_> =
            analysis.all_findings().filter(|finding| finding.is_error()).map(|it| &it.message).collect();
        assert!(errors.is_empty(), "{errors:#?}");
        let package = &analysis.packages[0];
        let (program, calendars) = (package.programs["claim"].program.clone(), package.calendars.clone());
        Self { program, calendars, revision: Revision::Second, state: None, now: instant(START) }
    }

    /// A process of one stage with these steps.
    fn of_steps(steps: &str) -> Self {
        Self::new(&format!("stages: [{{id: main, steps: [{steps}]}}]"))
    }

    fn started(mut self) -> Self {
        self.start(json!({}));
        self
    }

    fn try_feed(&mut self, kind: &str, body: Json) -> Result<Record, Refusal> {
        let input = json!({"kind": kind, "at": self.now, "body": body, "actorId": "ada"});
        let context = Context { calendars: &self.calendars, settings: &Json::Null, revision: self.revision };
        let (definition, input) =
            ((&self.program.key, *self.program.spec.version), serde_json::from_value(input).unwrap());
        let (state, record) = step_as(definition, &self.program, self.state.as_mut(), &input, &context)?;
        self.state = Some(state);
        Ok(record)
    }

    fn feed(&mut self, kind: &str, body: Json) -> Record {
        self.try_feed(kind, body).unwrap()
    }

    fn start(&mut self, data: Json) -> Record {
        self.feed("start", json!({"instanceId": INSTANCE, "key": "c-1", "data": data}))
    }

    fn command(&mut self, action: &str) -> Record {
        self.feed("command", json!({"action": action}))
    }

    fn observe(&mut self, kind: &str) -> Record {
        self.feed("event", observation(kind))
    }

    /// Answers the open activity of `element`.
    fn answer(&mut self, kind: &str, element: &str, mut body: Json) -> Record {
        body["activityId"] = json!(self.activity(element).id);
        self.feed(kind, body)
    }

    fn finish_task(&mut self, element: &str) -> Record {
        self.answer("task", element, json!({"status": "completed", "task": {"id": "t-1"}}))
    }

    fn pass(&mut self, span: &str) -> &mut Self {
        self.now = self.now.checked_add(parse_duration(span).unwrap()).unwrap();
        self
    }

    /// Fires the earliest pending timer, at its moment.
    fn try_fire(&mut self) -> Result<Record, Refusal> {
        let timer = self.state().pending_timers().min_by_key(|timer| timer.due_at).unwrap().clone();
        self.now = self.now.max(timer.due_at);
        self.try_feed("timer", json!({"timerId": timer.id}))
    }

    fn fire(&mut self) -> Record {
        self.try_fire().unwrap()
    }

    fn state(&self) -> &State {
        self.state.as_ref().unwrap()
    }

    fn activity(&self, element: &str) -> &Activity {
        self.state().activities.iter().find(|activity| *activity.element == *element).unwrap()
    }

    /// The kind and moment of each pending timer.
    fn timers(&self) -> Vec<String> {
        self.state().pending_timers().map(|timer| format!("{} {}", timer.kind().name(), timer.due_at)).collect()
    }
}

fn instant(text: &str) -> Instant {
    Instant::parse(text).unwrap()
}

/// The body of an input with an observation about the case `c-1`.
fn observation(kind: &str) -> Json {
    json!({"event": Event::observation("e-1".into(), kind.into(), None, instant(START), None, json!({"id": "c-1"}))})
}

/// Each decision's kind and element.
fn decided(record: &Record) -> String {
    let words = |decision: &Decision| {
        [Some(decision.kind.name()), decision.element()].into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    record.decisions.iter().map(words).collect::<Vec<_>>().join(", ")
}

/// Each intent's kind, or its event's type.
fn intended(record: &Record) -> String {
    let name =
        |intent: &Intent| if let Intent::EmitEvent(emission) = intent { emission.event.name() } else { intent.name() };
    record.intents.iter().map(name).collect::<Vec<_>>().join(", ")
}

/// The first decision of this kind, as the journal has it.
fn decision(record: &Record, kind: &str) -> Json {
    json!(record.decisions.iter().find(|decision| decision.kind.name() == kind).unwrap())
}

fn intent(record: &Record, kind: &str) -> Json {
    json!(record.intents.iter().find(|intent| intent.name() == kind).unwrap())
}
