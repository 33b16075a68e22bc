//! Manifests, installations, ontologies, settings, dictionaries and screens: the rules beyond each code's example.

use crate::tables::{File, file, found, manifest, object, table};

fn installation(spec: &str) -> File {
    ("../i.yaml".to_owned(), object("Installation", "i", &format!("packages: [p], {spec}")).1)
}

fn agent(spec: &str) -> File {
    object(
        "Agent",
        "bot",
        &format!("displayName: B, identity: {{kind: service, permissions: [tasks.write]}}, placement: none, {spec}"),
    )
}

fn process(spec: &str, step: &str) -> [File; 2] {
    let spec = format!(
        "version: 1, displayName: C, identity: {{agent: bot}}, owner: [{{agent: bot}}], \
         data: {{type: object, properties: {{amount: {{type: number}}, extra: {{type: object}}}}}}, \
         start: {{on: {{observation: a.b}}, key: \"'k'\"}}, stages: [{{id: s, steps: [{{id: a, {step}}}]}}], {spec}"
    );
    [object("Process", "c", &spec), agent("")]
}

#[test]
fn engines_and_renames() {
    table(
        |spec| [manifest(spec), object("Role", "clerk", "name: C")],
        &[
            ("engines: {control-plane: 0.10.3, console: '^9'}", ""),
            ("engines: {control-plane: '>0.10'}", "engines_mismatch? '>0.10'"),
            ("engines: {control-plane: v1, Console: '1'}", "engines_invalid v1; schema_violation Console"),
            ("renames: [{kind: Role, from: nobody, to: clerk}]", ""),
            ("renames: [{kind: View, from: a, to: b}]", "invalid_rename View"),
            ("renames: [{kind: Agent, from: a, to: clerk}]", "invalid_rename clerk"),
        ],
    );
}

#[test]
fn a_broken_file_may_hold_whatever_is_missing() {
    let spec = "renames: [{kind: Role, from: a, to: b}], knowledge: [own@1]";
    assert_eq!(found(&[manifest(spec), file("what.yaml", "- a")]), "invalid_document - a");
}

#[test]
fn retirements() {
    table(
        |spec| [vec![installation(spec)], process("", "call: {agent: old}").into()].concat(),
        &[
            ("retire: {Agent: [old]}", "unknown_agent old"),
            ("retire: {TaskType: [task, gone]}", "invalid_retirement task; unknown_agent old"),
            ("retire: {Agent: [bot]}", "invalid_retirement bot; unknown_agent old"),
            (
                "knowledge: [{workspace: w, packs: [default@2, 'tenant:x@1']}]",
                "knowledge_not_provided? 'tenant:x@1'; unknown_agent old",
            ),
        ],
    );
    let timed = process("due: {workdays: 1, calendar: old}", "complete: {outcome: done}");
    assert_eq!(found(&[&timed[..], &[installation("retire: {Calendar: [old]}")]].concat()), "calendar_retired? old");
}

#[test]
fn repositories() {
    let package = |entries: &str| {
        let entries = entries.replace("at ", "url: https://example.com/");
        [agent(&format!(
            "executor: {{kind: claude-code}}, workingCopy: {{repositoryField: r, superproject: a, repositories: {{{entries}}}}}"
        ))]
    };
    table(
        package,
        &[
            ("a: {at a, directory: a}, b: {at b, directory: ab, aliases: [Бэ]}", ""),
            ("b: {at b}", "invalid_working_copy a"),
            ("a: {at a, aliases: [B]}, b: {at b}", "invalid_working_copy B"),
            ("a: {at a, aliases: [бэ]}, b: {at b, aliases: [Бэ]}", "invalid_working_copy Бэ"),
            ("a: {at a}, b: {at A.git/}", "invalid_working_copy https://example.com/A.git/"),
            ("a: {at a, directory: x}, b: {at b, directory: x}", "invalid_working_copy x"),
            ("a: {at a, directory: b}, b: {at b}", "invalid_working_copy b"),
            ("a: {at a, directory: b/c}, b: {at b}", "invalid_working_copy b/c"),
        ],
    );
}

#[test]
fn agents_connections_and_templates() {
    assert_eq!(found(&[agent("work: {taskTypes: [task, other]}")]), "unknown_task_type other");
    let key = format!("sk-{}", "a".repeat(16));
    let spec = format!(
        "version: 1, displayName: C, description: use {key}, auth: [token], accountField: {{title: T, pattern: 'a)'}}, \
         settingsSchema: {{type: object, properties: {{apiKey: {{type: text}}}}}}, defaultKey: c"
    );
    assert_eq!(
        found(&[object("ConnectionType", "c", &spec)]),
        format!(
            "secret_material_rejected {key}; invalid_connection_type ); secret_material_rejected apiKey; invalid_json_schema text"
        )
    );
    let spec = "displayName: W, fieldSchema: {$ref: other.json}, allowedChildTypes: ['*', w]";
    assert_eq!(found(&[object("WorkspaceType", "w", spec)]), "invalid_json_schema other.json");
    table(
        |spec| [object("ProjectTemplate", "t", &format!("displayName: T, {spec}"))],
        &[
            ("lifecycleSchema: {statuses: [{key: a, category: planned}], initialStatus: a}", ""),
            (
                "lifecycleSchema: {statuses: [{key: a, category: paused}], initialStatus: b, transitions: [{from: a, to: [c]}]}",
                "invalid_lifecycle_schema b; invalid_lifecycle_schema c",
            ),
            ("fieldSchema: {type: text}", "invalid_json_schema text"),
            ("defaultConfig: {settings: {password: x}}", "secret_material_rejected? password"),
        ],
    );
}

#[test]
fn terms() {
    let package = |knowledge: &str| {
        let pack = |name, rest| object("KnowledgePack", name, &format!("name: {name}, version: 1, {rest}"));
        let step = "recall: {anchors: [{kind: claim, key: \"'k'\", via: mentions}], kinds: [complaint]}";
        let mut files = Vec::from(process("memory: {case: {key: \"'k'\"}}", step));
        files.push(pack("a", "extends: [b@1.4], kinds: [{kind: claim, kindAliases: [complaint]}]"));
        files.push(pack("b", "extends: [a@1, default@1], kinds: [{kind: case}]"));
        files.push(manifest(&format!("knowledge: [{knowledge}]")));
        files
    };
    table(
        package,
        &[
            ("'tenant:a@1'", ""),
            (
                "default@1",
                "knowledge_term_unknown claim; knowledge_term_unknown complaint; knowledge_term_unknown case",
            ),
            (
                "default@1, default@2",
                "knowledge_term_unknown? claim; knowledge_term_unknown? complaint; knowledge_term_unknown? case",
            ),
            ("default@1, a@2", "knowledge_unknown a@2"),
        ],
    );
}

const LOCALES: &str = "locales: [en], defaultLocale: en";

fn settings(properties: &str, rest: &str, labels: &str) -> [File; 2] {
    let spec = format!("{LOCALES}, settings: {{schema: {{type: object, properties: {{{properties}}}}}, {rest}}}");
    let labels: String = labels.split(' ').map(|label| format!("p.settings.{label}: L\n")).collect();
    [manifest(&spec), file("i18n/en.yaml", &format!("p.title: P\n{labels}"))]
}

#[test]
fn the_schema_of_settings() {
    table(
        |field| settings(&format!("a: {{{field}}}"), "", "a"),
        &[
            ("type: string, pattern: '^(?!x)(?#note)', default: y", ""),
            ("type: string, pattern: '[a', default: y", "settings_schema_unsupported ["),
            ("type: string, defualt: y", "settings_schema_unsupported defualt"),
            ("type: string, enum: [y, 1], default: z", "settings_schema_unsupported 1"),
            ("type: array, items: {type: string}, enum: [y], default: []", "settings_schema_unsupported enum"),
            (
                "type: array, items: {type: integer}, maxItems: 1, default: [1, x]",
                "settings_default_invalid default; settings_default_invalid x",
            ),
            ("type: string, writeOnly: true, title: T", "settings_secret_field writeOnly"),
            ("type: string, format: password", "settings_secret_field password"),
            ("type: string, enum: [a, use AKIAAAAAAAAAAAAAAAAA]", "settings_secret_field AKIAAAAAAAAAAAAAAAAA"),
            ("type: object, required: [limt], properties: {limit: {type: number}}", "settings_schema_unsupported limt"),
            ("type: object, required: [b], properties: {b: {type: number}}", "settings_label_missing b"),
            (
                "type: array, default: [], items: {type: object, properties: {b: {type: number}}}",
                "settings_default_missing? b",
            ),
        ],
    );
}

#[test]
fn the_form_of_settings() {
    let fields = "a: {type: object, properties: {b: {type: number, default: 1}}}";
    let expand = |form: &str| {
        let form = form.replace('<', "{type: VerticalLayout, elements: [").replace('>', "]}");
        form.replace("on ", "type: Control, scope: ").replace('@', "#/properties/")
    };
    let crowd = format!("<<{0}>, <{0}>>", ["{type: Label, text: p.title}"; 99].join(", "));
    table(
        |form| settings(fields, &format!("uischema: {}", expand(form)), "a a.b a.b.help"),
        &[
            ("<<<<{on '@a'}>>>>", ""),
            ("<<<<<{on '@a'}>>>>>", "settings_uischema_unsupported {type: Control, scope: '#/properties/a'}"),
            (&crowd, "settings_uischema_unsupported {type: Label, text: p.title}"),
            ("{on '@a'}", "settings_uischema_unsupported Control"),
            ("<{on '@a/properties/c'}>", "settings_uischema_unsupported c"),
            ("<{on '@a'}, {on \"@a\"}>", "settings_uischema_unsupported \"#/properties/a\""),
            (
                "<{on '@a', rule: {effect: SHOW, condition: {scope: '@z', schema: {const: 1}}}}>",
                "settings_uischema_unsupported z",
            ),
            ("{type: Group, label: p.main, elements: [{on '@a'}]}", "settings_uischema_unsupported p.main"),
            ("<{on '@a/properties/b', label: p.other}>", "settings_label_missing p.other"),
        ],
    );
}

#[test]
fn each_phase_of_settings_waits_for_the_last() {
    assert_eq!(found(&settings("a: {type: number}", "uischema: {type: Tabs}", "z")), "settings_default_missing a");
    let field = "a: {type: number, default: 1}";
    assert_eq!(found(&settings(field, "uischema: {type: Tabs}", "z")), "settings_uischema_unsupported Tabs");
    let spec = format!("settings: {{schema: {{type: object, properties: {{{field}}}}}}}");
    assert_eq!(found(&[manifest(&spec)]), "settings_label_missing settings");
}

#[test]
fn locales_and_dictionaries() {
    table(
        |spec| [manifest(spec), file("i18n/en.yaml", "")],
        &[
            (LOCALES, ""),
            ("locales: en, defaultLocale: en", "invalid_locales en"),
            ("locales: [en, 'en'], defaultLocale: en", "invalid_locales 'en'"),
            ("locales: [en]", "invalid_default_locale locales"),
            ("defaultLocale: en", "invalid_locales defaultLocale"),
            ("locale: [en], defaultLocale: en", "schema_violation locale"),
        ],
    );
    table(
        |path| [manifest(LOCALES), file("i18n/en.yaml", ""), file(path, "a: b")],
        &[("i18n/en.yml", "invalid_dictionary a: b"), ("i18n/more/de.yaml", "invalid_dictionary a: b")],
    );
    let view = object("View", "v", "title: a, source: {tasks: {type: task}}, layout: [{block: steps}]");
    table(
        |text| [manifest(LOCALES), file("i18n/en.yaml", text), view.clone()],
        &[
            ("a: It''s '{' {n}", ""),
            ("a: x}", "invalid_message }"),
            ("a: 1", "invalid_message 1"),
            ("a: {n}", "invalid_message a"),
            ("a: x\nb c: y", "invalid_message b c"),
            ("b: {c: d}", "invalid_message b"),
            ("b: y", "missing_message a; unused_message? b"),
        ],
    );
}

fn screen(source: &str, block: &str) -> Vec<File> {
    let mut files = Vec::from(settings("limit: {type: number, default: 1}", "", "limit"));
    files.extend(process("", "complete: {outcome: done}"));
    files.push(object("View", "v", &format!("title: p.title, source: {{{source}}}, layout: [{{block: {block}}}]")));
    files
}

#[test]
fn sources_and_blocks() {
    table(
        |source| screen(source, "steps"),
        &[
            ("filter: 'true'", "invalid_source source"),
            ("tasks: {type: task}, instance: param.id", "invalid_source instance"),
            ("process: c, filter: 'true', instance: param.id", "invalid_source instance"),
            ("tasks: {type: other}", "unknown_source other"),
        ],
    );
    table(
        |block| screen("process: c", block),
        &[
            ("header, title: data.extra.anything, status: slaState", ""),
            ("invoke, label: p.title, skill: pay@1", "unknown_skill pay@1"),
            (
                "table, columns: [{field: data.amount}], filters: [stage]",
                "missing_message data.amount; missing_message? stage",
            ),
            ("list, columns: [{key: k, value: '1'}], sort: [{field: data.due}]", "undeclared_path due"),
            ("chart, chart: bar, groupBy: stage, value: count(), format: euro", "unknown_format euro"),
        ],
    );
}

#[test]
fn screen_expressions() {
    table(
        |value| screen("process: c", &format!("metrics, items: [{{title: p.title, value: \"{value}\"}}]")),
        &[
            ("sum(data.amount) / count( ) + count(status == 'running' && data.amount > settings.limit)", ""),
            ("max(cal.addWorkdays(startedAt, 1))", ""),
            ("'sum()' + anything.at.all", ""),
            ("avg(data.amuont)", "expression_type_error amuont"),
            ("count() + dtaa.amount", "expression_type_error? dtaa"),
            ("count() > settings.limt", "settings_ref_unknown limt"),
            ("total(data.amount)", "expression_type_error total"),
            ("count() + )", "expression_syntax_error )"),
        ],
    );
}

#[test]
fn parameters_of_components() {
    let package = |schema: &str| {
        let layout = "[{block: fields, items: [{label: a, value: param.x.b + 1}]}]";
        let component = object("Component", "c", &format!("params: {{x: {{schema: {schema}}}}}, layout: {layout}"));
        [manifest(LOCALES), file("i18n/en.yaml", "a: A"), file("schemas/s.json", r#"{"x": {}, "y": 1}"#), component]
    };
    table(
        package,
        &[
            ("{$ref: '../schemas/s.json#/x'}", ""),
            ("{$ref: schemas/s.json}", ""),
            ("{$ref: '../schemas/s.json#/y'}", "unresolved_schema_ref /y"),
            ("{$ref: '../schemas/t.json#/x'}", "unresolved_schema_ref '../schemas/t.json#/x'"),
            ("{properties: {a: {}}}", "undeclared_path b"),
            ("{properties: {a: {}}, additionalProperties: true}", ""),
        ],
    );
}

#[test]
fn senders_and_artifacts_of_scenarios() {
    const TASK_TYPE: &str = "displayName: T, lifecycleSchema: {initialStatus: open, transitions: [{from: open, to: [done]}], \
        statuses: [{key: open, category: active}, {key: done, category: terminal_success}]}";
    let emit = |by| format!("{{emit: {{observation: a.b, by: '{by}'}}}}");
    let steps = ["agent:bot", "anna", "agent:bots"].map(emit).join(", ");
    let scenario = file("tests/a.test.yaml", &format!("{{name: A, process: c, steps: [{steps}]}}"));
    assert_eq!(
        found(&[&process("", "complete: {outcome: done}")[..], &[scenario]].concat()),
        "unknown_agent? 'agent:bots'"
    );

    let package = |letter: &str| {
        let artifact = format!("{{type: a, mediaType: text/plain, content: {}}}", letter.repeat(600_000));
        let text = format!(
            "{{name: A, subject: taskType, taskType: t, given: {{artifacts: [{artifact}]}}, steps: [{{complete: {{}}}}]}}"
        );
        [object("TaskType", "t", TASK_TYPE), file("tests/a.test.yaml", &text)]
    };
    table(package, &[("a", ""), ("я", "invalid_test content")]);
}
