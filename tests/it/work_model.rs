//! The rules of the guide to task types, on the in-memory model itself.

use std::convert::Infallible;
use std::sync::Arc;

use package_sdk::check::{Analysis, work::own_criteria};
use package_sdk::model::task_type::{Category, Decision, Relation};
use package_sdk::time::Instant;
use package_sdk::work::*;
use serde_json::{Value, json};

use crate::tables::{File, analysis, object};

pub const CALLER: PrincipalId = People::CALLER;

/// The guide's own example.
const LIFECYCLE: &str = "lifecycleSchema: {initialStatus: new, claimStatus: working, releaseStatus: ready, \
    statuses: [{key: new, category: backlog}, {key: ready, category: active}, {key: working, category: active}, \
      {key: on_review, category: active}, {key: waiting, category: blocked}, \
      {key: shipped, category: terminal_success}, {key: dropped, category: terminal_cancelled}], \
    transitions: [{from: new, to: [ready, dropped]}, {from: ready, to: [working, waiting, dropped]}, \
      {from: working, to: [ready, on_review, waiting, dropped]}, {from: on_review, to: [working, shipped, on_review]}, \
      {from: waiting, to: [ready, working, dropped]}]}";
const SHORT: &str = "lifecycleSchema: {initialStatus: open, transitions: [{from: open, to: [done, dropped]}], statuses: \
    [{key: open, category: active}, {key: done, category: terminal_success}, {key: dropped, category: terminal_cancelled}]}";

/// A task type with the statuses `open`, `done` and `dropped`.
pub fn task_type(key: &str, more: &str) -> File {
    object("TaskType", key, &format!("displayName: T, {SHORT}, {more}"))
}

pub fn skill(key: &str, effects: &str, contract: &str) -> File {
    let contract = format!("outputs: {{}}, implementation: {{protocol: local, entrypoint: 'a:b'}}, {contract}");
    object("Skill", key, &format!("version: '1', sideEffects: {effects}, riskLevel: low, contract: {{{contract}}}"))
}

pub fn world_of(analysis: &Analysis) -> World {
    assert!(!analysis.has_errors(), "{:#?}", analysis.all_findings().collect::<Vec<_>>());
    World::new(Arc::new(analysis.packages[0].catalog.clone()), People::default(), Instant::SCENARIO_START, own_criteria)
}

fn world(more: &[File]) -> World {
    let shared = [
        object("TaskType", "delivery", &format!("displayName: D, {LIFECYCLE}")),
        object(
            "ArtifactType",
            "report",
            "displayName: R, mediaTypes: ['text/*'], maxBytes: 10, metadataSchema: {maxProperties: 1}",
        ),
        skill("write", "external_write", "inputs: {}"),
    ];
    world_of(&analysis(&[&shared, more].concat()))
}

fn new_task(key: &str) -> NewTask {
    NewTask { type_key: key.to_owned(), title: "T".to_owned(), ..NewTask::default() }
}

pub fn file(world: &mut World, key: &str) -> TaskId {
    world.file(CALLER, new_task(key)).unwrap()
}

pub fn settle(world: &mut World) {
    let all: Vec<_> = (0..world.tasks.len()).map(TaskId).collect();
    let Ok(()) = world.settle(&all, |_| Ok::<_, Infallible>(None));
}

/// `ok`, or the code of the refusal.
fn code<T>(result: Result<T, Refusal>) -> &'static str {
    result.map_or_else(|refusal| refusal.reason.name(), |_| "ok")
}

fn report(media_type: Option<&str>, supersedes: Option<ArtifactId>) -> NewArtifact {
    let content = media_type.map(|media_type| Content { media_type: media_type.into(), bytes: 1 });
    NewArtifact { type_key: "report".into(), name: "r".into(), metadata: json!({}), content, supersedes }
}

/// Completes the task, and gives what has come of each check so far.
fn attempt(world: &mut World, task: TaskId) -> Vec<String> {
    world.complete(task, CALLER).unwrap();
    results(world, task)
}

fn results(world: &mut World, task: TaskId) -> Vec<String> {
    settle(world);
    let attempt = world[task].attempts.last().unwrap();
    let line = |(check, result): (&Check, &CheckResult)| match result {
        CheckResult::Passed => format!("{} {}", check.source.name(), check.key),
        CheckResult::Skipped(_) => format!("{} skipped", check.key),
        CheckResult::Failed(refusal) => format!("{} {}", check.key, refusal.reason.name()),
    };
    attempt.checks.iter().zip(&attempt.results).map(line).collect()
}

#[test]
fn the_system_type_always_exists() {
    let mut world = world(&[]);
    let task = file(&mut world, "task");
    assert_eq!((&*world[task].status, world[task].spec.lifecycle_schema.targets("todo").len()), ("todo", 5));
    world.claim(task, CALLER).unwrap();
    assert_eq!(&*world[task].status, "in_progress");
    world.complete(task, CALLER).unwrap();
    assert_eq!((&*world[task].status, world[task].claimed_by), ("done", None));
    assert!(world[task].spec.lifecycle_schema.targets("done").is_empty());
}

#[test]
fn only_the_category_decides() {
    let mut world = world(&[]);
    let outcomes = ["backlog", "in_progress", "blocked", "cancelled", "done"].map(|status| {
        let [task, dependant] = ["task"; 2].map(|key| file(&mut world, key));
        world.relate(dependant, Relation::DependsOn, task).unwrap();
        world.move_to(task, CALLER, status).or_else(|_| world.complete(task, CALLER)).unwrap();
        [code(world.claim(dependant, CALLER)), code(world.claim(task, CALLER)), code(world.complete(task, CALLER))]
    });
    assert_eq!(outcomes[..3], [["task_not_ready", "ok", "ok"]; 3]);
    assert_eq!(outcomes[3], ["task_not_ready", "task_not_claimable", "task_cancelled"]);
    assert_eq!(outcomes[4], ["ok", "task_not_claimable", "task_already_completed"]);
}

#[test]
fn claim_and_release_move_only_along_edges() {
    let mut world = world(&[]);
    let task = file(&mut world, "delivery");
    let mut after =
        |act: &dyn Fn(&mut World) -> Result<(), Refusal>| format!("{} {}", code(act(&mut world)), world[task].status);
    assert_eq!(after(&|world| world.claim(task, CALLER)), "ok new");
    assert_eq!(after(&|world| world.claim(task, CALLER)), "task_already_claimed new");
    assert_eq!(after(&|world| world.release(task)), "ok new");
    assert_eq!(after(&|world| world.move_to(task, CALLER, "ready").and(world.claim(task, CALLER))), "ok working");
    assert_eq!(after(&|world| world.release(task)), "ok ready");
    assert_eq!(after(&|world| world.claim(task, CALLER).and(world.move_to(task, CALLER, "waiting"))), "ok waiting");
    assert_eq!(after(&|world| world.release(task)), "ok waiting");
}

#[test]
fn a_manual_move_and_a_completion_need_an_edge() {
    let mut world = world(&[]);
    let task = file(&mut world, "delivery");
    let refusals = ["gone", "shipped", "new", "working"].map(|status| code(world.move_to(task, CALLER, status)));
    assert_eq!(refusals, ["status_not_in_lifecycle", "invalid_status", "invalid_transition", "invalid_transition"]);
    assert_eq!((code(world.complete(task, CALLER)), &*world[task].status), ("invalid_transition", "new"));
    ["ready", "working", "on_review"].into_iter().for_each(|status| world.move_to(task, CALLER, status).unwrap());
    let offered: Vec<_> =
        world[task].spec.lifecycle_schema.targets("on_review").iter().map(|to| to.key.to_string()).collect();
    assert_eq!(offered, ["shipped", "working"]);
    assert_eq!((code(world.complete(task, CALLER)), world[task].category()), ("ok", Category::TerminalSuccess));
}

#[test]
fn filing_is_refused_in_the_platforms_order() {
    let typed =
        "fieldSchema: {properties: {n: {type: number}}}, acceptance: [{key: review, kind: human, description: D}]";
    let mut world = world(&[task_type("job", typed)]);
    let fields = |fields: Value| NewTask { fields: fields.as_object().unwrap().clone(), ..new_task("job") };
    let own = |key, type_key| {
        let acceptance =
            json!([{"key": key, "kind": "deterministic", "description": "D", "spec": {"skill": "write@1"}}]);
        NewTask { acceptance, ..new_task(type_key) }
    };
    let cases = [
        (NewTask { title: " ".to_owned(), ..new_task("gone") }, "invalid_title"),
        (NewTask { priority: "urgent".to_owned(), ..new_task("gone") }, "invalid_priority"),
        (new_task("gone"), "unknown_task_type"),
        (fields(json!({"n": "1"})), "custom_fields_invalid"),
        (fields(json!({"a": [{"apiKey": 1}]})), "secret_material_rejected"),
        (own("review", "job"), "invalid_acceptance"),
        (own("output.a", "job"), "invalid_acceptance"),
        (own("send", "task"), "invalid_acceptance_spec"),
        (own("send", "job"), "ok"),
    ];
    for (new, expected) in cases {
        assert_eq!(code(world.file(CALLER, new)), expected);
    }
    assert_eq!(world.tasks.len(), 1);
}

#[test]
fn inputs_are_the_head_revisions_of_direct_sources() {
    let inputs = "artifactSchema: {inputs: [{key: a, type: report, from: spawned_by, required: true}, {key: b, type: report, from: parent}]}";
    let mut world = world(&[task_type("job", inputs)]);
    let [job, source, further] = ["job", "task", "task"].map(|key| file(&mut world, key));
    world.relate(source, Relation::SpawnedBy, further).unwrap();
    world.attach(further, CALLER, report(None, None)).unwrap();
    world.relate(job, Relation::SpawnedBy, source).unwrap();
    assert_eq!(code(world.claim(job, CALLER)), "input_missing");
    assert_eq!(code(world.clone().complete(job, CALLER)), "ok");
    let [first, second] = [(); 2].map(|()| world.attach(source, CALLER, report(None, None)).unwrap());
    let revised = world.attach(source, CALLER, report(None, Some(first))).unwrap();
    assert_eq!(world.inputs(job).into_iter().map(|(_, id)| id).collect::<Vec<_>>(), [second, revised]);
    assert_eq!(code(world.claim(job, CALLER)), "ok");
}

#[test]
fn an_artifact_must_suit_its_type() {
    let mut world = world(&[]);
    let task = file(&mut world, "task");
    let large = Some(Content { media_type: "text/plain".into(), bytes: 11 });
    let cases = [
        (NewArtifact { metadata: json!({"a": 1, "b": 2}), ..report(None, None) }, "invalid_artifact_metadata"),
        (report(Some("image/png"), None), "media_type_not_allowed"),
        (NewArtifact { content: large, ..report(None, None) }, "artifact_too_large"),
        (report(Some("Text/CSV; charset=utf-8"), None), "ok"),
        (NewArtifact { type_key: "other".into(), ..report(Some("image/png"), None) }, "ok"),
    ];
    for (record, expected) in cases {
        assert_eq!(code(world.attach(task, CALLER, record)), expected);
    }
}

#[test]
fn a_required_output_is_a_criterion() {
    let outputs = "artifactSchema: {outputs: [{key: a, type: report, required: true}, \
        {key: b, type: report, required: true, mediaTypes: [text/csv]}, {key: c, type: report}]}";
    let mut world = world(&[task_type("job", outputs)]);
    let task = file(&mut world, "job");
    assert_eq!(attempt(&mut world, task), ["output.a artifact_missing"]);
    let mut after = |media_type| {
        world.attach(task, CALLER, report(media_type, None)).unwrap();
        attempt(&mut world, task)
    };
    assert_eq!(after(None), ["output.a artifact_content_missing"]);
    assert_eq!(after(Some("text/plain")), ["output output.a", "output.b artifact_media_type"]);
    assert_eq!(after(Some("text/csv")), ["output output.a", "output output.b"]);
    assert_eq!(&*world[task].status, "done");
}

#[test]
fn an_attempt_goes_through_outputs_type_and_task_and_reads_when_on_arrival() {
    let spec = "artifactSchema: {outputs: [{key: a, type: report, required: true, content: optional}]}, acceptance: [\
        {key: built, kind: external_state, description: D, spec: {event: ci.passed}}, \
        {key: late, kind: deterministic, description: D, spec: {artifact: {type: report, content: optional}}, when: [$.task.customFields.n]}]";
    let mut world = world(&[task_type("job", spec)]);
    let acceptance = json!([{"key": "own", "kind": "human", "description": "D", "when": ["$.task.customFields.off"]}]);
    let task = world.file(CALLER, NewTask { acceptance, ..new_task("job") }).unwrap();
    let dependant = file(&mut world, "task");
    world.relate(task, Relation::Blocks, dependant).unwrap();
    world.attach(task, CALLER, report(None, None)).unwrap();
    world.add_evidence(task, "built", None);
    assert_eq!(attempt(&mut world, task), ["output output.a"]);
    assert_eq!(
        [task, dependant].map(|task| code(world.claim(task, CALLER))),
        ["verification_pending", "task_not_ready"]
    );
    world.set_fields(task, CALLER, json!({"n": 0, "off": false}).as_object().unwrap()).unwrap();
    world.add_evidence(task, "built", Some("ci.passed".into()));
    assert_eq!(results(&mut world, task), ["output output.a", "type built", "type late", "own skipped"]);
    assert_eq!(code(world.claim(dependant, CALLER)), "ok");
}

#[test]
fn an_external_write_needs_a_passed_decision_of_the_same_attempt() {
    let when = "description: D, when: [$.task.customFields.publish]";
    let criteria = format!(
        "acceptance: [{{key: review, kind: human, {when}}}, {{key: built, kind: external_state, description: D}}, \
         {{key: send, kind: deterministic, spec: {{skill: write@1}}, {when}}}]"
    );
    let mut world = world(&[task_type("job", &criteria)]);
    let kim = world.people.person("kim", None);
    let task = world.file(CALLER, NewTask { assignee: Some(Assignee::Principal(kim)), ..new_task("job") }).unwrap();
    assert_eq!(attempt(&mut world, task), ["review skipped"]);
    world.set_fields(task, CALLER, json!({"publish": true}).as_object().unwrap()).unwrap();
    world.add_evidence(task, "built", None);
    assert_eq!(results(&mut world, task), ["review skipped", "type built", "send no_decision"]);

    assert!(attempt(&mut world, task).is_empty());
    let gate = world.pending_gate(task).unwrap();
    world.decide(gate, kim, Decision::Approved, None).unwrap();
    // The evidence of the first attempt is spent.
    assert_eq!(results(&mut world, task), ["type review"]);
    world.add_evidence(task, "built", None);
    settle(&mut world);
    assert_eq!(world.calls[0].basis, Some(gate));
    assert!(world.log.iter().any(|entry| entry.text.starts_with("`write@1` is called in the name of kim")));
    world.move_to(task, CALLER, "dropped").unwrap();
    assert_eq!(
        (world[task].attempts[1].state, &world.calls[0].state),
        (AttemptState::Cancelled, &CallState::Cancelled)
    );
}

#[test]
fn dependencies_cannot_form_a_cycle() {
    let mut world = world(&[]);
    let [a, b, c] = ["task"; 3].map(|key| file(&mut world, key));
    world.relate(a, Relation::DependsOn, b).and(world.relate(c, Relation::Blocks, b)).unwrap();
    assert_eq!(code(world.relate(c, Relation::DependsOn, a)), "dependency_cycle");
    assert_eq!(code(world.relate(c, Relation::RelatedTo, a)), "ok");
}
