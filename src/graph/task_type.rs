//! The diagram of a task type: its lifecycle, and what its gate, its acceptance and its completion do.

use super::diagram::{Card, Diagram, Lane, Line, Link, Node};
use super::topic::Topic;
use super::words::Words;
use crate::model::task_type::*;
use crate::package::Object;
use crate::shape::{At, Name};

pub fn diagram(object: &Object, spec: &TaskType) -> Diagram {
    let (words, lifecycle) = (Words(&object.source.document), &spec.lifecycle_schema);
    let artifacts = |label, types: Vec<&At<Name>>| {
        let types: Vec<_> = types.iter().map(|type_| words.text(type_.node)).collect();
        (!types.is_empty()).then(|| Line::prose(label, types.join(", ")))
    };
    let name = words.member(spec.node, "displayName").written_text();
    let heading = Card::named(Topic::Person, "task type", &object.identity, name)
        .with(words.setting("done by the skill", spec.execution, "skill"))
        .with(words.setting("for the roles", spec.node, "executorRoles"))
        .with(artifacts("receives", spec.artifact_schema.inputs.iter().map(|input| &input.type_).collect()))
        .with(artifacts("hands in", spec.artifact_schema.outputs.iter().map(|output| &output.type_).collect()));

    let mut statuses: Vec<_> = lifecycle.statuses.iter().collect();
    statuses.sort_by_key(|status| (status.key.value != lifecycle.initial_status.value, status.category.is_terminal()));
    let pairs = (0..statuses.len()).flat_map(|from| (0..statuses.len()).map(move |to| (from, to)));
    let moves = pairs.filter(|&(from, to)| from != to && lifecycle.allows(&statuses[from].key, &statuses[to].key));
    Diagram {
        heading,
        chain: statuses.iter().map(|it| status(words, lifecycle, it)).collect(),
        links: moves.map(|(from, to)| Link { from, to, is_loose: false }).collect(),
        asides: [gate(words, spec), acceptance(words, spec), completion(words, spec)].into_iter().flatten().collect(),
    }
}

fn status(words: Words, lifecycle: &Lifecycle, status: &TaskStatus) -> Node {
    let (topic, tag) = match *status.category {
        Category::Backlog => (Topic::Waiting, "backlog"),
        Category::Active => (Topic::Running, "active"),
        Category::Blocked => (Topic::Pause, "blocked"),
        Category::TerminalSuccess => (Topic::Success, "success"),
        Category::TerminalCancelled => (Topic::Cancelled, "cancelled"),
    };
    let roles = [
        ("creation", Some(&lifecycle.initial_status)),
        ("claim", lifecycle.claim_status.as_ref()),
        ("release", lifecycle.release_status.as_ref()),
        ("completion", lifecycle.completion().map(|status| &status.key)),
    ];
    let own = roles.into_iter().filter(|(_, key)| key.is_some_and(|key| key.value == status.key.value));
    let moves: Vec<_> = own.map(|(role, _)| role).collect();
    let line = (!moves.is_empty()).then(|| Line::prose("set on", moves.join(", ")));
    words.card(topic, tag, &status.key).with(line).into()
}

fn gate(words: Words, spec: &TaskType) -> Option<Node> {
    let outcomes =
        Decision::ALL.iter().filter_map(|&decision| Some(branch(words, decision.name(), spec.outcome(decision)?)));
    let lanes: Vec<_> = outcomes.collect();
    (!lanes.is_empty()).then(|| Node { lanes, ..Card::new(Topic::Vote, "gate", "").into() })
}

fn acceptance(words: Words, spec: &TaskType) -> Option<Node> {
    let criterion = |criterion: &Criterion| {
        let (topic, tag) = match *criterion.kind {
            CriterionKind::Deterministic => (Topic::Call, "deterministic"),
            CriterionKind::ExternalState => (Topic::Event, "external state"),
            CriterionKind::Human => (Topic::Person, "human"),
            CriterionKind::LlmJudge => (Topic::Vote, "llm judge"),
        };
        let details = [("skill", "skill"), ("event", "event"), ("by", "approver"), ("by", "approverRole")];
        let card = (words.card(topic, tag, &criterion.key).covering(criterion.key.node))
            .with(words.setting("", criterion.node, "description"))
            .with(details.into_iter().filter_map(|(label, key)| words.setting(label, criterion.spec.node, key)))
            .with(criterion.spec.artifact.iter().filter_map(|it| words.setting("artifact", it.node, "type")));
        Node { guard: condition(words, &criterion.when), ..card.into() }
    };
    let criteria: Vec<_> = spec.acceptance.iter().map(criterion).collect();
    (!criteria.is_empty()).then(|| Card::new(Topic::Attempt, "acceptance", "").holding(criteria))
}

fn completion(words: Words, spec: &TaskType) -> Option<Node> {
    let OnComplete { when, actions: list, .. } = &spec.completion_schema.on_complete;
    let card = Card::new(Topic::Success, "on completion", "").with(condition(words, when));
    (!list.is_empty()).then(|| card.holding(actions(words, list)))
}

fn condition(words: Words, paths: &[TaskText]) -> Option<Line> {
    let paths: Vec<_> = paths.iter().map(|path| words.text(path.node)).collect();
    (!paths.is_empty()).then(|| Line::code("when", paths.join(" and ")))
}

fn branch(words: Words, label: &str, list: &At<Vec<At<OutcomeAction>>>) -> Lane {
    Lane::new(Line::prose(label, "").covering(list.node), actions(words, list))
}

fn actions(words: Words, list: &[At<OutcomeAction>]) -> Vec<Node> {
    let action = |action: &At<OutcomeAction>| {
        let card = |topic, tag, title: &str, settings: &[(&str, &str)]| {
            let inputs = words.member(action.node, action.key()).id;
            let lines = settings.iter().filter_map(|(label, key)| words.setting(label, inputs, key));
            Node::from(Card::new(topic, tag, title).covering(action.node).with(lines))
        };
        match &action.value {
            OutcomeAction::EnsureWork(work) => card(
                Topic::Person,
                "ensure work",
                words.text(work.type_.node),
                &[("title", "title"), ("for", "assignee")],
            ),
            OutcomeAction::CompleteTask(_) => card(Topic::Success, "complete task", "", &[("task", "task")]),
            OutcomeAction::Comment(_) => card(Topic::Data, "comment", "", &[("on", "task"), ("", "body")]),
            OutcomeAction::Transition(to) => {
                card(Topic::Running, "transition", words.text(to.status.node), &[("task", "task")])
            }
            OutcomeAction::InvokeSkill(call) => {
                let succeeded = branch(words, "on success", &call.on_success);
                let failed = Lane { is_detour: true, ..branch(words, "on failure", &call.on_failure) };
                let reacts = !call.on_success.is_empty() || !call.on_failure.is_empty();
                let lanes = if reacts { vec![succeeded, failed] } else { Vec::new() };
                Node { lanes, ..card(Topic::Call, "invoke skill", words.text(call.skill.node), &[]) }
            }
        }
    };
    list.iter().map(action).collect()
}
