//! Task types, rules, skills and artifact types: the rules beyond each code's example.

use crate::tables::{File, file, found, manifest, object, table};

const STATUSES: &str = "statuses: [{key: new, category: active}, {key: busy, category: active}, \
    {key: done, category: terminal_success}, {key: dropped, category: terminal_cancelled}]";
const MOVES: &str = "transitions: [{from: new, to: [busy, dropped]}, {from: busy, to: [new, done]}]";
const CONTRACT: &str = "inputs: {}, outputs: {}, implementation: {protocol: local, entrypoint: 'a.b:c'}";

fn skill(key: &str, effects: &str) -> File {
    object("Skill", key, &format!("version: '1', sideEffects: {effects}, riskLevel: low, contract: {{{CONTRACT}}}"))
}

/// An object among things that it can refer to.
fn among(object_under_test: File) -> Vec<File> {
    vec![
        object_under_test,
        skill("read", "none"),
        skill("write", "external_write"),
        object("Skill", "bare", "version: '1'"),
        object("Role", "lead", "name: L"),
        object("Agent", "bot", "displayName: B, identity: {kind: service}, placement: none"),
        object("ArtifactType", "report", "displayName: R, mediaTypes: ['text/*', application/pdf]"),
    ]
}

fn task_type(spec: &str) -> Vec<File> {
    let lifecycle = format!("lifecycleSchema: {{{STATUSES}, {MOVES}, initialStatus: new}}");
    among(object("TaskType", "job", &format!("displayName: J, {lifecycle}, {spec}")))
}

fn rule(spec: &str) -> Vec<File> {
    among(object("WorkRule", "r", spec))
}

fn action(members: &str) -> Vec<File> {
    rule(&format!("trigger: {{kind: observation, type: a, agent: bot}}, action: {{{members}}}"))
}

#[test]
fn lifecycles() {
    table(
        |members| [object("TaskType", "job", &format!("displayName: J, lifecycleSchema: {{{members}}}"))],
        &[
            (&format!("{STATUSES}, {MOVES}, initialStatus: new, claimStatus: busy, releaseStatus: new"), ""),
            (&format!("{STATUSES}, {MOVES}, initalStatus: new"), "invalid_lifecycle_schema lifecycleSchema"),
            (
                &format!(
                    "{STATUSES}, initialStatus: old, claimStatus: done, releaseStatus: dropped, completionStatus: busy"
                ),
                "invalid_lifecycle_schema old; invalid_lifecycle_schema done; invalid_lifecycle_schema dropped; \
                 invalid_lifecycle_schema busy",
            ),
            (
                &format!(
                    "{STATUSES}, initialStatus: new, transitions: [{{from: new, to: [gone]}}, {{from: 'new', to: []}}]"
                ),
                "invalid_lifecycle_schema gone; invalid_lifecycle_schema 'new'",
            ),
            (
                "statuses: [{key: a, category: active}, {key: 'a', category: blocked}], initialStatus: a",
                "invalid_lifecycle_schema statuses; invalid_lifecycle_schema 'a'",
            ),
            (
                "statuses: [{key: a, category: terminal_success}, {key: b, category: terminal_success}], initialStatus: a",
                "invalid_lifecycle_schema lifecycleSchema",
            ),
            ("statuses: [{key: a, category: finished}], initialStatus: b", "invalid_task_type finished"),
            (
                &format!("{STATUSES}, initialStatus: new, transitions: [{{from: new, to: [busy, done]}}]"),
                "dead_end_status? busy; unreachable_status? dropped",
            ),
            (
                "statuses: [{key: a, category: backlog}, {key: b, category: active}, {key: c, category: active}, \
                 {key: d, category: terminal_success}], initialStatus: a, claimStatus: c, releaseStatus: b, \
                 transitions: [{from: a, to: [b]}, {from: b, to: [c]}, {from: c, to: [b, d]}]",
                "",
            ),
        ],
    );
}

#[test]
fn small_sections_of_a_task_type() {
    table(
        task_type,
        &[
            ("execution: {skill: read, version: '1', inputs: {a: '$.customFields.a[0]'}}", ""),
            (
                "execution: {skill: bare, version: '1', inputs: task.id}",
                "invalid_task_execution bare; invalid_task_execution task.id",
            ),
            ("executorRoles: [lead, laed]", "unknown_role? laed"),
            (
                "fieldSchema: {properties: {apiKey: {type: text}}}",
                "secret_material_rejected apiKey; invalid_json_schema text",
            ),
            ("instructions: 'use password=abcdefghijklmnop'", "secret_material_rejected password=abcdefghijklmnop"),
            ("contextSchema: {}", ""),
            (
                "contextSchema: {anchors: [{from: title}, {from: '$.artifact[report].id'}, {from: $.spawnedBy.customFields.a}]}",
                "",
            ),
            (
                "contextSchema: {anchors: [{from: $.title!}, {from: $.approval.id, kind: a, kinds: [b]}], traverse: [{relation: r, depth: 6}]}",
                "invalid_context_schema $.title!; invalid_context_schema approval; invalid_context_schema kinds; invalid_context_schema 6",
            ),
            ("artifactSchema: {outputs: [{key: a, type: report, mediaTypes: [text/markdown, 'text/*']}]}", ""),
            (
                "artifactSchema: {inputs: [{key: a, type: reprot, from: parent}], \
                 outputs: [{key: a, type: report}, {key: 'a', type: report, mediaTypes: ['application/*']}]}",
                "unknown_artifact_type reprot; invalid_artifact_schema 'a'; invalid_artifact_schema 'application/*'",
            ),
        ],
    );
}

#[test]
fn gates() {
    const WORK: &str = "type: job, key: 'k:$.task.id', title: T";
    table(
        |actions| {
            task_type(&format!("approvalSchema: {{gates: {{default: {{outcomes: {{approved: [{actions}]}}}}}}}}"))
        },
        &[
            ("{comment: {body: 'Costs $5. See $.task.artifact[report].metadata.url!|truncate:80.'}}", ""),
            (
                "{comment: {body: '$.tsak.id, $.task.title.Next, $.task.customFields, $.invocation.id, $.task.id|truncate:0'}}",
                "invalid_approval_schema tsak; invalid_approval_schema Next; invalid_approval_schema $.task.customFields; \
                 invalid_approval_schema invocation; invalid_approval_schema $.task.id|truncate:0",
            ),
            ("{comment: {body: ' '}}", "invalid_approval_schema ' '"),
            (
                &format!(
                    "{{ensureWork: {{{WORK}, assignee: 'agent:bot', requestApproval: {{assignee: 'role:lead'}}}}}}"
                ),
                "",
            ),
            (
                &format!(
                    "{{ensureWork: {{{WORK}, priority: urgent, assignee: 'agent:bto', requestApproval: {{assignee: 'role:Lead'}}}}}}"
                ),
                "invalid_approval_schema urgent; unknown_agent 'agent:bto'; unknown_role 'role:Lead'",
            ),
            (
                "{ensureWork: {type: jbo, key: 'a#b', title: T, customFields: {}}}",
                "unknown_task_type jbo; invalid_approval_schema 'a#b'; invalid_approval_schema customFields",
            ),
            (
                "{transition: {status: gone}}, {transition: {status: gone, task: $.spawnedBy.id}}",
                "invalid_approval_schema gone",
            ),
            ("{transition: {status: $.task.title, task: $.task.id!}}", "invalid_approval_schema $.task.title"),
            (
                "{invokeSkill: {skill: write@1, onSuccess: [{completeTask: {}}], onFailure: [{comment: {body: $.invocation.error.code}}]}}",
                "",
            ),
            ("{transition: {status: dropped}}, {invokeSkill: {skill: read@1}}", "invalid_approval_schema invokeSkill"),
            ("{invokeSkill: {skill: read@1}}, {completeTask: {task: $.spawnedBy.id}}", ""),
            (
                "{invokeSkill: {skill: read, inputs: {a: {b: [1]}}, expect: {c: $.task.id}, onSuccess: [{invokeSkill: {skill: x}}]}}",
                "invalid_approval_schema read; invalid_approval_schema b; invalid_approval_schema $.task.id; invalid_approval_schema invokeSkill",
            ),
        ],
    );
    table(
        |schema| task_type(&format!("approvalSchema: {{{schema}}}")),
        &[
            ("", ""),
            ("gates: {}", "invalid_approval_schema gates"),
            ("gates: {legal: {outcomes: {}}}", "invalid_approval_schema legal"),
            (
                "gates: {default: {outcomes: {rejected: [{invokeSkill: {skill: write@1}}]}}}",
                "invalid_approval_schema write@1",
            ),
        ],
    );
}

#[test]
fn completion_actions() {
    table(
        |schema| task_type(&format!("fieldSchema: {{properties: {{a: {{}}}}}}, completionSchema: {{{schema}}}")),
        &[
            ("", ""),
            (
                "onComplete: {when: [$.spawnedBy.customFields.b], actions: [{comment: {body: $.task.customFields.a}}]}",
                "",
            ),
            ("onComplete: {action: []}", "invalid_completion_schema action"),
            (
                "onComplete: {when: ['$.task.id == 1'], actions: [{completeTask: {}}, {comment: {body: $.task.customFields.b}}]}",
                "invalid_completion_schema '$.task.id == 1'; invalid_completion_schema completeTask; unknown_task_field? b",
            ),
        ],
    );
}

#[test]
fn acceptance() {
    let review = |when| format!("key: a, description: D, kind: human, when: [{when}]");
    let write = "key: b, description: D, kind: deterministic, spec: {skill: write@1}, when: [$.task.title]";
    table(
        |criterion| task_type(&format!("acceptance: [{{{criterion}}}]")),
        &[
            (&format!("{}}}, {{{write}", review("$.task.title")), ""),
            (&format!("{}}}, {{{write}", review("$.task.id")), "invalid_acceptance_spec write@1"),
            (&format!("{write}}}, {{{}", review("$.task.title")), "invalid_acceptance_spec write@1"),
            (&review("'$.task.title|truncate:5'"), "invalid_acceptance_spec '$.task.title|truncate:5'"),
            (
                "key: output.a, description: ' ', kind: deterministic",
                "invalid_acceptance output.a; invalid_acceptance ' '",
            ),
            ("key: a, description: D, kind: deterministic, spec: {}", "invalid_acceptance_spec spec"),
            ("key: a, description: D, kind: deterministic, spec: {artifact: {type: report, content: optional}}", ""),
            (
                "key: a, description: D, kind: deterministic, spec: {skill: read@2, inputs: {a: $.spawnedBy.id}, expect: {}}",
                "invalid_acceptance_spec read@2; invalid_acceptance_spec spawnedBy; invalid_acceptance_spec expect",
            ),
            ("key: a, description: D, kind: external_state, spec: {event: CI}", "invalid_acceptance_spec CI"),
            (
                "key: a, description: D, kind: human, spec: {approver: kim, approverRole: 'role:lead', rubric: R}",
                "invalid_acceptance_spec kim; invalid_acceptance_spec approverRole; invalid_acceptance_spec rubric",
            ),
            (
                "key: a, description: D, kind: llm_judge, spec: {approverRole: lead, rubric: R}",
                "invalid_acceptance_spec lead",
            ),
            ("key: a, description: D, kind: humane, spec: {approverRole: 'role:lead'}", "invalid_task_type humane"),
        ],
    );
}

#[test]
fn a_variable_without_a_value_is_not_judged() {
    let mut files = task_type("acceptance: [{key: a, description: D, kind: human, spec: {approver: '${WHO}'}}]");
    files.push(manifest("variables: {WHO: {kind: principal, description: W}}"));
    assert_eq!(found(&files), "");
}

#[test]
fn a_file_that_does_not_parse_causes_no_finding_elsewhere() {
    let mut files = task_type("execution: {skill: gone, version: '1'}");
    files.push(file("skills/gone.yaml", "kind: [Skill"));
    assert!(found(&files).split("; ").all(|finding| finding.starts_with("invalid_yaml")), "{}", found(&files));
}

#[test]
fn skills() {
    let contract = |members: &str| format!("sideEffects: none, riskLevel: low, contract: {{{members}}}");
    let implementation = |members| contract(&format!("inputs: {{}}, outputs: {{}}, implementation: {{{members}}}"));
    table(
        |spec| [object("Skill", "s", &format!("version: '1', {spec}"))],
        &[
            ("riskLevel: low", "invalid_skill_contract spec"),
            (
                &format!("protocol: http, inputSchema: {{}}, {}", contract(CONTRACT)),
                "invalid_skill_contract http; invalid_skill_contract inputSchema",
            ),
            (
                &contract(&format!("{CONTRACT}, requiredPermissions: [tasks.claim, task.read], preconditions: []")),
                "invalid_skill_contract task.read",
            ),
            (
                &contract(&CONTRACT.replacen("{}", "{$schema: 'urn:draft-07'}", 1)),
                "invalid_skill_contract 'urn:draft-07'",
            ),
            (&implementation("protocol: http"), "invalid_skill_contract implementation"),
            (&implementation("protocol: local, entrypoint: a.b"), "invalid_skill_contract a.b"),
            (
                &implementation("protocol: mcp, entrypoint: a/b, auth: {token: t, scopes: [a b]}"),
                "secret_material_rejected token; invalid_skill_contract a b",
            ),
        ],
    );
}

#[test]
fn triggers_and_interpretations() {
    const UPDATE: &str = "action: {kind: update_work, dedupKeyTemplate: k}";
    const CLOSE: &str = "action: {kind: cancel_work, target: task, taskTypes: [task]}";
    const HOURLY: &str = "trigger: {kind: schedule, type: interval, everySeconds: 3600}";
    table(
        rule,
        &[
            (&format!("{HOURLY}, {UPDATE}"), ""),
            (
                &format!("trigger: {{kind: schedule, type: cron, everySeconds: 5}}, {UPDATE}"),
                "invalid_rule_trigger cron; invalid_rule_trigger 5",
            ),
            (
                &format!("trigger: {{kind: event, type: work.derived, source: s}}, {UPDATE}"),
                "invalid_rule_trigger work.derived; invalid_rule_trigger source",
            ),
            (
                &format!("trigger: {{kind: observation, type: a, agent: bto, actorId: kim}}, {UPDATE}"),
                "unknown_agent bto; invalid_rule_trigger kim",
            ),
            (&format!("{HOURLY}, action: {{kind: complete_work, dedupKeyTemplate: k}}"), "invalid_rule spec"),
            (&format!("{HOURLY}, {CLOSE}"), "invalid_rule_action task"),
            (&format!("trigger: {{kind: observation, type: a}}, {CLOSE}"), "invalid_rule_trigger trigger"),
            (
                &format!(
                    "{HOURLY}, interpretation: {{skill: read@2, inputs: {{a: ['{{{{skill.output}}}}']}}}}, {UPDATE}"
                ),
                "unknown_skill read@2; invalid_rule_interpretation skill",
            ),
        ],
    );
}

#[test]
fn rule_actions() {
    const ENSURE: &str = "kind: ensure_work, dedupKeyTemplate: k";
    const TASK: &str = "taskType: task, fields: {title: T}";
    table(
        action,
        &[
            (&format!("{ENSURE}, {TASK}, forEach: payload.a, where: {{exists: item.b}}"), ""),
            (&format!("{ENSURE}, {TASK}, forEach: item.a"), "invalid_rule_action item"),
            (
                &format!("{ENSURE}, {TASK}, where: true, check: c, target: dedup"),
                "invalid_rule_action where; invalid_rule_action check; invalid_rule_action target",
            ),
            (&format!("kind: ensure_work, dedupKey_template: k, {TASK}"), "invalid_rule_action dedupKey_template"),
            (
                &format!("{ENSURE}, taskType: '{{{{payload.t}}}}', fields: {{title: T}}"),
                "invalid_rule_action '{{payload.t}}'",
            ),
            (&format!("{ENSURE}, {TASK}, taskTypes: [gone]"), "invalid_rule_action task; unknown_task_type gone"),
            (
                &format!(
                    "{ENSURE}, taskType: task, fields: {{title: '{{{{ payload.a | upper }}}} {{{{', approver: a, relations: {{}}}}"
                ),
                "invalid_rule_action | upper; invalid_rule_action approver; invalid_rule_action relations",
            ),
            (&format!("kind: request_decision, dedupKeyTemplate: k, {TASK}"), "invalid_rule_action fields"),
            (
                "kind: cancel_work, dedupKeyTemplate: ' ', fields: {title: T}",
                "invalid_rule_action ' '; invalid_rule_action title",
            ),
            (
                "kind: complete_work, target: task, dedupKeyTemplate: k, check: C",
                "invalid_rule_action action; invalid_rule_action dedupKeyTemplate; invalid_rule_action C",
            ),
            (
                &format!(
                    "{ENSURE}, {TASK}, acceptance: ['{{{{payload.a}}}}', {{key: output.a, kind: '{{{{payload.k}}}}', description: D, spec: 1}}]"
                ),
                "",
            ),
            (
                &format!("{ENSURE}, {TASK}, acceptance: [{{key: a, kind: human, description: D, spec: {{event: e}}}}]"),
                "invalid_rule_action event",
            ),
        ],
    );
}

#[test]
fn settings_in_rules() {
    let package = |condition: &str| {
        let spec = "trigger: {kind: observation, type: a}, action: {kind: update_work, dedupKeyTemplate: k}";
        let fields = "limit: {type: number, default: 1}, tags: {type: array, items: {type: string}, default: []}";
        let settings = format!(
            "locales: [en], defaultLocale: en, settings: {{schema: {{type: object, properties: {{{fields}}}}}}}"
        );
        [
            object("WorkRule", "r", &format!("{spec}, condition: {condition}")),
            manifest(&settings),
            file("i18n/en.yaml", "{p.title: P, p.settings.limit: L, p.settings.tags: T}"),
        ]
    };
    table(
        package,
        &[
            (
                "{and: [{lt: [{var: settings.limit}, 2]}, {in: [{var: settings.tags.0}, {var: settings.tags}]}, {exists: settings}]}",
                "",
            ),
            (
                "{gt: [{var: settings.limti}, {var: settings.tags}]}",
                "settings_ref_unknown limti; settings_ref_type settings.tags",
            ),
            ("{in: [[{var: settings.tags}], {var: settings.limit}]}", "settings_ref_type settings.limit"),
        ],
    );
    assert_eq!(found(&package("{exists: settings.limit}")[..1]), "settings_ref_unknown settings.limit");
}

#[test]
fn a_notification_rule_reads_the_event() {
    let rest = "recipient: {kind: assigned}, notification: {type: a.b, title: T}";
    table(
        |when| [object("NotificationRule", "n", &format!("'on': {{type: a.b, when: {when}}}, {rest}"))],
        &[("{exists: event.id}", ""), ("{exists: trigger.ref}", "invalid_rule_condition trigger")],
    );
}
