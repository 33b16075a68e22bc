//! A path as the text of a scenario, with what it leads to as its expectations.

use std::sync::Arc;

use serde_json::json;

use super::fingerprint::holds_id;
use super::moves::{Action, Answer, ERROR_DETAIL, Extended, Here, Move, Position};
use super::subject::Subject;
use crate::engine::{Intent, StageStatus};
use crate::finding::Code;
use crate::json::{Json, Object};
use crate::model::scenario::{ScenarioFile, TaskState};
use crate::package::{Scenario, Source};
use crate::scenario::world::Recipient;
use crate::scenario::{self, Status};
use crate::shape::{Decode, Dialect, Shaped, validate_in};
use crate::source::File;
use crate::time::Instant;
use crate::yaml;

const LONGEST_NAME: usize = 160;
const LONGEST_STEM: usize = 72;
/// A longer value would bury the rest of an `expect`.
const LONGEST_VALUE: usize = 100;
/// The events that tell of something which leaves no other trace.
const TELLING_EVENTS: [&str; 5] = [
    "process.escalated",
    "process.sla_warning",
    "process.sla_breached",
    "process.compensated",
    "process.milestone_lost",
];

/// A scenario that has been run from this very text.
#[derive(Clone, Debug)]
pub struct Script {
    /// Within the package. Ids are made from it.
    pub path: String,
    pub name: String,
    pub text: String,
}

/// A name for a file: lower-case letters and digits, and a dash for all else.
pub fn stem(words: &str) -> String {
    let words = words.to_lowercase();
    let mut stem = String::new();
    for word in words.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()) {
        if stem.len() + word.len() > LONGEST_STEM {
            break;
        }
        stem = if stem.is_empty() { word.to_owned() } else { format!("{stem}-{word}") };
    }
    stem
}

impl<'a> Subject<'a> {
    /// Plays a path under the ids that its file and name give it, writes it down, and runs that text as `test` would.
    /// `None` unless it still `shows` what it should. `path` has no suffix yet.
    pub fn script(
        &self,
        found: &Here<'a>,
        path: &str,
        name: &str,
        shows: &mut dyn FnMut(&Here<'a>) -> bool,
    ) -> Option<(Script, Here<'a>)> {
        let (dialect, suffix) = if found.is_plain { (Dialect::Plain, "test") } else { (Dialect::Extended, "scenario") };
        let (path, moves) = (format!("{path}.{suffix}.yaml"), found.moves());
        let name: String = name.chars().take(LONGEST_NAME).collect();
        // The order of timers that are due together rests on the ids, so another name may succeed.
        [name.clone()].into_iter().chain((2..10).map(|number| format!("{name} ({number})"))).find_map(|name| {
            let end = self.replay(&self.origin(&format!("{path}:{name}")), &moves).last().filter(|end| shows(end))?;
            let text = super::layout::document(&self.scenario(&end, &name));
            let (document, faults) = yaml::parse(&File::new(self.deployment.checked.package.folder.join(&path), &text));
            let is_sound = faults.is_empty()
                && validate_in(dialect, &ScenarioFile::SHAPE, document.root(), Code::InvalidTest).is_empty();
            let scenario = Scenario {
                dialect,
                file: ScenarioFile::decode(document.root()),
                source: Source::unchecked(&path, document),
            };
            let due = end.crash.as_ref().map_or(Status::Passed, |stop| stop.status);
            let is_true = is_sound && scenario::play(self.deployment, &Arc::new(scenario)).status == due;
            is_true.then(|| (Script { path: path.clone(), name, text }, end))
        })
    }

    fn scenario(&self, end: &Here<'a>, name: &str) -> Json {
        let mut trail: Vec<_> =
            end.lineage().filter_map(|position| Some((position, &position.past.as_ref()?.1))).collect();
        trail.reverse();
        let actors = trail.iter().filter_map(|(_, made)| match &made.action {
            Action::Complete { by, .. } => by.as_ref(),
            Action::Vote { by, .. } => Some(by),
            _ => None,
        });
        let mut given = json!({
            "clock": (self.clock != Instant::SCENARIO_START).then_some(self.clock),
            "principals": self.cast.needed(&end.world, &actors.collect::<Vec<_>>()),
        });
        given = without_blanks(given);
        let mut steps = Vec::new();
        for (position, made) in &trail {
            match &made.action {
                Action::Settings(values) => given["settings"] = json!(values),
                Action::Start(data) => given["data"] = json!(data),
                action => steps.push(self.step(action)),
            }
            let expected = without_blanks(changes(position, position.depth == end.depth));
            steps.extend((position.crash.is_none() && !is_blank(&expected)).then(|| json!({"expect": expected})));
        }
        // The set-up alone may be what the platform gives up on, but a scenario needs a step.
        steps.extend(steps.is_empty().then(|| json!({"expect": {"status": "running"}})));
        let mocks = mocks(trail.iter().map(|(_, made)| *made));
        without_blanks(
            json!({"process": self.program().key, "name": name, "given": given, "mocks": mocks, "steps": steps}),
        )
    }

    fn step(&self, action: &Action) -> Json {
        let (key, body) = match action {
            Action::Emit { channel, by, payload } => {
                let channel = &self.channels[*channel];
                let kind = if channel.topic.0 { "observation" } else { "event" };
                ("emit", json!({kind: channel.topic.1, "source": channel.source, "by": by, "payload": payload}))
            }
            Action::Complete { step, by, output } => ("complete", json!({"step": step, "by": by, "output": output})),
            Action::CancelTask { step } => ("complete", json!({"step": step, "cancel": true})),
            Action::Vote { step, by, approves } => {
                ("approve", json!({"step": step, "by": by, "decision": if *approves { "approve" } else { "reject" }}))
            }
            Action::Advance(how_far) => ("advance", json!(how_far)),
            Action::Settings(values) => ("settings", json!(values)),
            Action::Start(data) => ("start", json!({"data": data})),
            Action::Extended(Extended::Cancel) => ("cancel", json!({"reason": "An operator cancels it"})),
            Action::Extended(Extended::Resume) => ("resume", json!({})),
            Action::Extended(Extended::Discretionary(step)) => ("startDiscretionary", json!({"step": step})),
            Action::Extended(Extended::Answer(late)) => return json!({"answer": reply(Some(&late.step), &late.answer)}),
        };
        json!({key: without_blanks(body)})
    }
}

fn reply(step: Option<&str>, answer: &Answer) -> Json {
    let (key, value) = match answer {
        Answer::Output(output) => ("output", json!(output)),
        Answer::Error { type_, status } => {
            ("error", without_blanks(json!({"type": type_, "status": status, "detail": ERROR_DETAIL})))
        }
        Answer::Silence => ("timeout", json!(true)),
    };
    step.map(|step| ("step", json!(step))).into_iter().chain([(key, value)]).collect()
}

/// A skill or an agent gives its answers in turn, whichever step calls, and repeats the last.
fn mocks<'m>(moves: impl Iterator<Item = &'m Move>) -> Json {
    let (mut skills, mut agents, mut recall) = (Object::new(), Object::new(), Vec::new());
    for answered in moves.flat_map(|made| &made.answers) {
        let (shelf, name) = match &answered.recipient {
            Recipient::Skill(name) => (&mut skills, name),
            Recipient::Agent(key) => (&mut agents, key),
            Recipient::Memory => {
                let mock = reply(Some(&answered.step), &answered.answer);
                recall.extend((answered.answer != Answer::Silence && !recall.contains(&mock)).then_some(mock));
                continue;
            }
        };
        let answers = shelf.entry(&**name).or_insert_with(|| json!([])).as_array_mut();
        answers.into_iter().for_each(|answers| answers.push(reply(None, &answered.answer)));
    }
    for answers in skills.values_mut().chain(agents.values_mut()).filter_map(Json::as_array_mut) {
        while matches!(&answers[..], [.., before, last] if before == last) {
            answers.pop();
        }
    }
    // A task that is left to an agent needs no mock to stay open.
    agents.retain(|_, answers| *answers != json!([reply(None, &Answer::Silence)]));
    without_blanks(json!({"skills": skills, "agents": agents, "recall": recall}))
}

/// What the last move changed, as an `expect`.
fn changes(position: &Position, is_last: bool) -> Json {
    let (world, before) = (&position.world, position.before().map(|before| &before.world));
    let Some((program, state)) = world.instances.first().and_then(|main| Some((&main.program, main.state.as_ref()?)))
    else {
        return Json::Null;
    };
    let earlier = before.and_then(|before| before.instances.first()?.state.as_ref());
    let stages = program.spec.stages.iter().zip(&state.stages).enumerate().filter_map(|(index, (declared, stage))| {
        let word = match stage.status {
            StageStatus::Available if state.is_closed() => "skipped",
            StageStatus::Available => "not_started",
            StageStatus::Active => "open",
            StageStatus::Completed => "completed",
        };
        let is_changed = earlier.map_or(StageStatus::Available, |it| it.stages[index].status) != stage.status;
        (is_changed || (is_last && !state.is_closed())).then_some((declared.id.as_str(), word))
    });
    let milestones = state
        .milestones
        .iter()
        .filter(|&(&(stage, index), &is_reached)| is_reached && !earlier.is_some_and(|it| it.is_reached(stage, index)));
    let milestones = milestones.map(|(&(stage, index), _)| program.spec.stages[stage].milestones[index].id.as_str());
    let tasks = world.tasks.iter().enumerate().filter_map(|(index, task)| {
        let known = before.and_then(|before| before.tasks.get(index));
        let assignee = Some(json!(task.assignee.to_string())).filter(|it| !holds_id(it));
        match task.state {
            TaskState::Open if known.is_none_or(|it| it.assignee != task.assignee) => Some(without_blanks(
                json!({"step": task.step, "status": task.state, "assignee": assignee, "due": task.due}),
            )),
            TaskState::Cancelled if known.is_some_and(|it| it.state != task.state) => {
                Some(json!({"step": task.step, "status": task.state}))
            }
            _ => None,
        }
    });
    let data = state.data.as_object().into_iter().flatten().filter(|(name, value)| {
        let is_telling = value.to_string().len() <= LONGEST_VALUE && !holds_id(value) && !name.contains(['.', '/']);
        is_telling && earlier.is_none_or(|it| it.data.get(name) != Some(value))
    });
    let mut events: Vec<_> = (position.news().flat_map(|(_, record)| &record.intents))
        .filter_map(|intent| if let Intent::EmitEvent(emission) = intent { Some(emission.event.name()) } else { None })
        .filter(|name| TELLING_EVENTS.contains(name))
        .collect();
    events.dedup();
    let is_new_status = earlier.map_or(crate::engine::Status::Running, |it| it.status) != state.status;
    json!({
        "status": (is_last || is_new_status).then_some(state.status),
        "outcome": state.outcome,
        "error": state.error.as_ref().map(|failure| &failure.error.type_),
        "stages": stages.collect::<Json>(),
        "milestones": milestones.collect::<Json>(),
        "tasks": tasks.collect::<Json>(),
        "data": data.map(|(name, value)| (name, value.clone())).collect::<Json>(),
        "events": events,
    })
}

fn is_blank(value: &Json) -> bool {
    value.is_null() || value.as_object().is_some_and(Object::is_empty) || value.as_array().is_some_and(Vec::is_empty)
}

fn without_blanks(mut value: Json) -> Json {
    value.as_object_mut().into_iter().for_each(|members| members.retain(|_, member| !is_blank(member)));
    value
}
