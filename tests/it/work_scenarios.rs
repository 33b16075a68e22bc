//! Scenarios of task types and rules: their set-up, steps, verdicts and coverage.

use package_sdk::report::json;
use package_sdk::scenario::{self, Run};
use serde_json::{Value, json};

use crate::tables::{File, analysis, file, manifest, object};
use crate::work_model::{skill, task_type};

/// Runs one scenario, given as the inside of a flow mapping.
fn run(objects: &[File], scenario: &str) -> Run {
    let shared = [
        skill("read", "none", "inputs: {properties: {mail: {format: email}}}"),
        skill("write", "external_write", "inputs: {}"),
        skill("guarded", "none", "inputs: {}, requiredPermissions: [goals.write]"),
        object("Role", "lead", "name: L"),
        object(
            "Agent",
            "bot",
            "displayName: B, identity: {kind: service, permissions: [events.read, tasks.read]}, placement: none",
        ),
        file("tests/a.test.yaml", &format!("{{name: S, {scenario}}}")),
    ];
    let analysis = analysis(&[&shared, objects].concat());
    let run = scenario::run(&analysis, 0, &analysis.packages[0].package.scenarios, Vec::new());
    assert!(!run.is_invalid(), "{:#?}", run.problems);
    run
}

fn job(spec: &str, scenario: &str) -> Run {
    run(&[task_type("job", spec)], &format!("subject: taskType, taskType: job, {scenario}"))
}

fn approved(actions: &str) -> String {
    format!("approvalSchema: {{gates: {{default: {{outcomes: {{approved: [{actions}]}}}}}}}}")
}

fn rule(spec: &str, scenario: &str) -> Run {
    run(&[task_type("job", ""), object("WorkRule", "r", spec)], &format!("subject: rule, rule: r, {scenario}"))
}

#[track_caller]
fn passes(run: Run) {
    assert!(run.has_passed(), "{:#?}", run.verdicts[0].failures);
}

/// The status, then the step of each failure and the text that it underlines.
fn verdict(run: Run) -> String {
    let failures = run.verdicts[0].failures.iter().map(|failure| format!(", {} {}", failure.step, failure.span.text()));
    format!("{:?}{}", run.verdicts[0].status, failures.collect::<String>())
}

/// A list of the report, without the places of what is missing.
fn coverage(run: &Run, list: &str) -> Value {
    let mut subjects = json::run(run, false)[list].take();
    let counters =
        subjects.as_array_mut().unwrap().iter_mut().flat_map(|subject| subject.as_object_mut().unwrap().values_mut());
    counters.filter_map(Value::as_object_mut).for_each(|counter| _ = counter.remove("missingAt"));
    subjects
}

const APPROVE: &str = "{approve: {decision: approved}}";

#[test]
fn expressions_keep_a_lone_value_and_print_others_as_python_does() {
    let actions = "{comment: {body: '$.task.customFields.list $.task.customFields.map<$.task.customFields.none> $.task.title|truncate:4'}}, \
        {comment: {body: '$.approval.outcome: $.approval.comment at $.approval.decidedAt'}}, \
        {invokeSkill: {skill: read@1, inputs: {a: {b: $.task.customFields.list}, n: 1, origin: $.spawnedBy.id}}}";
    let scenario = r#"given: {task: {title: Ёлочка, customFields: {list: ["it's", null, true], map: {k: 1.0}}}}, steps: [
        {approve: {decision: approved, comment: Fine}},
        {expect: {comments: ["[\"it's\", None, True] {'k': 1.0}<> Ёло…", "approved: Fine at 2026-01-05T09:00:00+00:00"],
          invokeSkill: [{skill: read@1, inputs: {a: {b: ["it's", null, true]}, n: 1.0, origin: null}}]}},
        {expect: {invokeSkill: []}}]"#;
    passes(job(&approved(actions), scenario));
}

#[test]
fn a_refused_action_is_undone_stops_the_rest_and_is_filed_for_the_decider() {
    let refused = [
        "{comment: {body: $.task.customFields.absent!}}",
        "{invokeSkill: {skill: guarded@1}}",
        "{invokeSkill: {skill: read@1, inputs: {mail: nobody}}}",
        "{ensureWork: {type: job, key: k, title: T, assignee: 'role:lead'}}",
        "{ensureWork: {type: job, key: k, title: T, relation: {parent: TEST-000042}}}",
    ];
    for action in refused {
        let spec = approved(&format!(
            "{{comment: {{body: before}}}}, {action}, {{ensureWork: {{type: job, key: after, title: T}}}}"
        ));
        let filed = "[{type: task, assignee: lee, relation: {relatedTo: TEST-000001}}]";
        let steps = format!(
            "{{approve: {{decision: approved, by: lee}}}}, {{expect: {{comments: [before], invokeSkill: [], ensureWork: {filed}}}}}"
        );
        let run = job(&spec, &format!("steps: [{steps}]"));
        let public_id = run.verdicts[0].work.as_ref().unwrap().tasks[1].public_id.clone();
        assert_eq!(public_id, if action.contains("relation") { "TEST-000003" } else { "TEST-000002" });
        passes(run);
    }
}

#[test]
fn reactions_wait_for_every_call_and_compare_types() {
    let call = |skill| {
        format!(
            "{{invokeSkill: {{skill: {skill}, expect: {{n: 1}}, onSuccess: [{{completeTask: {{}}}}], \
             onFailure: [{{comment: {{body: '$.invocation.skill $.invocation.status $.invocation.error.message'}}}}]}}}}"
        )
    };
    let spec = approved(&format!("{}, {}", call("read@1"), call("write@1")));
    let cases = [
        ("{timeout: true}", "status: {key: open}"),
        ("{output: {n: 1.0}}", "status: {key: done}, comments: [write@1 succeeded]"),
        ("{error: {type: down}}", "status: {key: done}, comments: [write@1 failed down]"),
    ];
    for (answer, expect) in cases {
        let mocks = format!("mocks: {{skills: {{read@1: [{{output: {{n: 1}}}}], write@1: [{answer}]}}}}");
        passes(job(&spec, &format!("{mocks}, steps: [{APPROVE}, {{expect: {{{expect}}}}}]")));
    }
}

#[test]
fn one_approval_allows_one_write_and_one_key_one_task() {
    let twice = approved("{invokeSkill: {skill: write@1}}, {invokeSkill: {skill: write@1}}");
    passes(job(
        &twice,
        &format!("steps: [{APPROVE}, {{expect: {{invokeSkill: [{{skill: write@1}}], ensureWork: [{{type: task}}]}}}}]"),
    ));
    let once = approved(
        "{ensureWork: {type: job, key: k, title: T, customFields: {a: $.task.description}, requestApproval: {assignee: 'role:lead'}}}",
    );
    let run = job(&once, &format!("steps: [{APPROVE}, {APPROVE}, {{expect: {{ensureWork: [{{title: T}}]}}}}]"));
    let world = run.verdicts[0].work.as_ref().unwrap();
    assert_eq!((&world.tasks[1].fields, world.gates.len()), (&json!({}), 3));
    passes(run);
}

#[test]
fn the_approval_that_completes_a_task_counts_for_its_decisions() {
    let criteria = "acceptance: [{key: a, kind: human, description: D}, {key: b, kind: llm_judge, description: D}]";
    let spec = format!("{criteria}, {}", approved("{completeTask: {}}"));
    passes(job(&spec, &format!("steps: [{APPROVE}, {{expect: {{status: {{key: done}}}}}}]")));
    let steps = "{complete: {}}, {verify: {check: a, result: passed}}, {expect: {status: {key: open}}}, \
        {verify: {check: b, result: passed}}, {expect: {status: {key: done}, ensureWork: []}}";
    passes(job(&spec, &format!("given: {{task: {{assignee: kim}}}}, steps: [{steps}]")));
    passes(job(
        &spec,
        "given: {task: {assignee: 'agent:bot'}}, steps: [{complete: {}}, {expect: {comments: [no_approver]}}]",
    ));
}

#[test]
fn verify_settles_skills_and_evidence() {
    let spec = "acceptance: [{key: a, kind: deterministic, description: D, spec: {skill: read@1, expect: {ok: true}}}, \
        {key: b, kind: external_state, description: D}]";
    let cases = [
        ("{check: a, result: failed}", "comments: [skill_failed, verify_failed, 'b: not run']"),
        ("{check: a, result: passed, output: {ok: 1}}", "comments: [expectation_not_met]"),
        ("{check: a, result: passed}}, {verify: {check: b, result: failed}", "comments: [no_result]"),
        ("{check: a, result: passed}}, {verify: {check: b, result: passed}", "status: {key: done}"),
    ];
    for (verify, expect) in cases {
        passes(job(spec, &format!("steps: [{{complete: {{}}}}, {{verify: {verify}}}, {{expect: {{{expect}}}}}]")));
    }
    assert_eq!(verdict(job(spec, "steps: [{complete: {}}, {verify: {check: b, result: passed}}]")), "Failed, 1 b");
}

#[test]
fn a_refused_completion_action_leaves_a_comment_and_no_task() {
    let spec = "completionSchema: {onComplete: {when: [$.task.customFields.go], actions: [{comment: {body: $.task.description!}}]}}";
    let expect = "{expect: {status: {key: done}, ensureWork: [], comments: [unresolved_expression]}}";
    passes(job(spec, &format!("steps: [{{complete: {{output: {{go: true}}}}}}, {expect}]")));
    assert_eq!(
        verdict(job(spec, &format!("steps: [{{complete: {{}}}}, {expect}]"))),
        "Failed, 1 unresolved_expression"
    );
}

#[test]
fn a_refused_set_up_is_an_error_and_a_refused_step_stops() {
    const WRONG: &str = "{expect: {status: {key: dropped}}}";
    let cases = [
        (format!("given: {{task: {{status: done}}}}, steps: [{WRONG}]"), "Error, 0 done"),
        (format!("given: {{task: {{assignee: 'agent:gone'}}}}, steps: [{WRONG}]"), "Error, 0 'agent:gone'"),
        (
            format!("steps: [{WRONG}, {{complete: {{}}}}, {{complete: {{}}}}, {WRONG}]"),
            "Failed, 0 status, 2 {complete: {}}",
        ),
        (format!("steps: [{{complete: {{}}}}, {APPROVE}]"), "Failed, 1 {approve: {decision: approved}}"),
        ("steps: [{approve: {decision: approved, gate: legal}}]".to_owned(), "Failed, 0 legal"),
        (format!("steps: [{{approve: {{decision: approved, expectRefused: x}}}}, {WRONG}]"), "Failed, 0 x, 1 status"),
        (format!("mocks: {{skills: {{read@1: [{{output: 5}}]}}}}, steps: [{APPROVE}]"), "Failed, 0 5"),
        ("coverage: {minimum: 50}, steps: [{complete: {}}]".to_owned(), "Failed, 0 50"),
    ];
    for (scenario, expected) in cases {
        assert_eq!(verdict(job(&approved("{invokeSkill: {skill: read@1}}"), &scenario)), expected, "{scenario}");
    }
}

#[test]
fn variables_become_people_and_roles_of_the_scenario() {
    let scenario = |declared: &str, spec: &str, rest: &str| {
        let criteria = format!("acceptance: [{{key: a, kind: human, description: D, spec: {{{spec}}}}}]");
        let objects =
            [manifest(&format!("variables: {{WHO: {{description: W, {declared}}}}}")), task_type("job", &criteria)];
        verdict(run(&objects, &format!("subject: taskType, taskType: job, {rest}")))
    };
    let by = |name| {
        format!(
            "steps: [{{complete: {{}}}}, {{approve: {{decision: approved, by: {name}}}}}, {{expect: {{status: {{key: done}}}}}}]"
        )
    };
    let (approver, role) = ("approver: '${WHO}'", "approverRole: '${WHO}'");
    assert_eq!(
        scenario("kind: principal", approver, &format!("given: {{variables: {{WHO: lee}}}}, {}", by("lee"))),
        "Passed"
    );
    assert_eq!(
        scenario("kind: principal, default: 6f1d2c3e-0000-4000-8000-000000000001", approver, &by("WHO")),
        "Passed"
    );
    assert_eq!(
        scenario("kind: role", role, &format!("given: {{principals: {{who: [lee]}}}}, {}", by("lee"))),
        "Passed"
    );
    assert_eq!(scenario("kind: string", approver, &by("lee")), "Error, 0 job");
    assert_eq!(
        scenario("kind: string", approver, &format!("given: {{variables: {{WHO: lee}}}}, {}", by("lee"))),
        "Error, 0 job"
    );
    assert_eq!(verdict(job("executorRoles: [stranger]", &by("lee"))), "Error, 0 job");
}

#[test]
fn rules_render_their_templates() {
    let spec = "trigger: {kind: observation, type: seen, source: erp}, action: {kind: request_decision, taskType: job, \
        dedupKeyTemplate: '{{trigger.ref}}', fields: {approverRole: 'role:lead', assignee: 'agent:bot', \
        title: '{{ payload.data }} {{payload.none}}{{ x', customFields: {n: '{{payload.data.n}}', none: '{{payload.none}}'}}}";
    let expected = r#"{title: '{"a":["я"],"n":2.0} {{ x', assignee: 'agent:bot', customFields: {n: 2}}"#;
    let given = |source| format!("given: {{observation: {{kind: seen, source: {source}, data: {{n: 2.0, a: [я]}}}}}}");
    let steps =
        format!("steps: [{{expect: {{ensureWork: [{expected}]}}}}, {{expect: {{ensureWork: [{{type: job}}]}}}}]");
    passes(rule(spec, &format!("{}, {steps}", given("erp"))));
    assert_eq!(verdict(rule(spec, &format!("{}, {steps}", given("crm")))), "Failed, 0 observation");
    assert_eq!(verdict(rule(spec, &format!("{}, {steps}", given("ERP")))), "Error, 0 observation");
}

#[test]
fn the_result_of_a_rule() {
    const FILE: &str = "action: {kind: ensure_work, taskType: job, dedupKeyTemplate: k, fields: {title: T}}";
    let (seen, observation) = ("trigger: {kind: observation, type: seen, agent: bot}", "observation: {kind: seen}");
    let about_task = format!(
        "trigger: {{kind: event, type: task.created}}, condition: {{eq: [{{var: task.typeKey}}, job]}}, {FILE}"
    );
    let hourly = format!(
        "trigger: {{kind: schedule, type: interval, everySeconds: 3600}}, interpretation: {{skill: read@1}}, {FILE}"
    );
    let cases = [
        (format!("{seen}, status: disabled, {FILE}"), observation, "matched"),
        (format!("{seen}, identity: {{agent: bot}}, {FILE}"), observation, "failed"),
        (format!("{seen}, condition: {{lt: [a, 1]}}, {FILE}"), observation, "failed"),
        (format!("{seen}, interpretation: {{skill: read@1, inputs: {{mail: x}}}}, {FILE}"), observation, "failed"),
        (
            format!("{seen}, action: {{kind: cancel_work, target: task, taskTypes: [job]}}"),
            "task: {type: job}, observation: {kind: seen}",
            "skipped",
        ),
        (about_task.clone(), "task: {type: job}, event: {type: task.created}", "matched"),
        (about_task.clone(), "task: {type: task}, event: {type: task.created}", "not_matched"),
        (about_task, "event: {type: task.created}", "failed"),
        (hourly, "schedule: {}", "waiting"),
    ];
    for (spec, given, result) in cases {
        passes(rule(&spec, &format!("given: {{{given}}}, steps: [{{expect: {{result: {result}}}}}]")));
    }
}

#[test]
fn coverage_has_the_platforms_items() {
    let spec = "trigger: {kind: observation, type: seen}, condition: {or: [{exists: payload.kind}, {not: {lt: [a, 1]}}]}, \
        interpretation: {skill: read@1}, action: {kind: update_work, dedupKeyTemplate: k, forEach: skill.output.a, where: {exists: item}}";
    let scenario = "given: {observation: {kind: seen}}, mocks: {skills: {read@1: [{output: {a: [1, null]}}]}}, steps: [{expect: {}}]";
    let missing = [
        "/condition:false",
        "/condition/or/0:false",
        "/condition/or/1:true",
        "/condition/or/1:false",
        "/condition/or/1/not:true",
        "/condition/or/1/not:false",
    ];
    let expected = json!([{
        "rule": "r", "tests": 1, "branches": {"covered": 4, "total": 10, "missing": missing},
        "outcomes": {"covered": 2, "total": 4, "missing": ["not_matched", "interpretation:failed"]},
    }]);
    let run = rule(spec, scenario);
    assert_eq!((coverage(&run, "ruleCoverage"), coverage(&run, "taskTypeCoverage")), (expected, json!([])));

    let spec = "acceptance: [{key: a, kind: human, description: D}], approvalSchema: {gates: {default: {outcomes: {rejected: [], approved: \
        [{comment: {body: B}}, {invokeSkill: {skill: read@1, onSuccess: [{completeTask: {}}], onFailure: [{comment: {body: B}}]}}]}}}}";
    let run = job(spec, &format!("mocks: {{skills: {{read@1: [{{output: {{}}}}]}}}}, steps: [{APPROVE}]"));
    let none = json!({"covered": 0, "total": 0, "missing": []});
    let expected = json!([{
        "taskType": "job", "version": 1, "tests": 1,
        "outcomes": {"covered": 2, "total": 4, "missing": ["default/approved/1/onFailure", "default/rejected"]},
        "preconditions": none, "completion": none, "acceptance": {"covered": 1, "total": 2, "missing": ["acceptance/a:failed"]},
    }]);
    assert_eq!(coverage(&run, "taskTypeCoverage"), expected);
}
