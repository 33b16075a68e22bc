use super::*;

fn role(rest: &str) -> String {
    format!("apiVersion: taimen.ai/v1\nkind: Role\nkey: other\nspec: {{name: Other}}\n{rest}\n")
}

#[test]
fn scalars_and_envelopes() {
    expect_in(
        Code::AmbiguousScalar,
        &[],
        "x.yaml",
        role,
        &[
            ("x: [1.5, 1.0e+3, '1e3', !!str 1e3, 1_000, 1:30, 1.2.3, 2026-01-05, -inf, 0x1F, 012, -.]", ""),
            ("x: [&a 1e3, *a, 1.0e3, -.5, 1_000.5, 1:30.5]", "1e3|1.0e3|-.5|1_000.5|1:30.5"),
        ],
    );
    expect_in(Code::IgnoredField, &[], "x.yaml", role, &[("shared: {a: &a 1}", ""), ("metadata: {a: 1}", "metadata")]);
}

#[test]
fn a_comment_silences_one_node() {
    let file = |text: &str| role(&text.replace("ALLOW", "package-sdk: allow(table_gap, ambiguous_scalar)"));
    expect_in(
        Code::AmbiguousScalar,
        &[],
        "x.yaml",
        file,
        &[
            ("a: 1e1 # ALLOW\nb: 1e2", "1e2"),
            ("a: 1e1\n# ALLOW\n\n# Why.\nb:\n  c: [1e2]\nd: 1e3", "1e1|1e3"),
            ("a:\n  # ALLOW\n  b: 1e1\n  c: 1e2", "1e2"),
            ("a:\n  - b: 1e1 # ALLOW\n    c: 1e2\n  - 1e3", "1e3"),
            ("a: [\n  1e1,\n  1e2, # ALLOW\n  1e3]", "1e1|1e3"),
            ("a: [1e1,\n  ] # ALLOW\nb: 1e2", "1e2"),
            ("a: ['я # ALLOW', 1e1]", "1e1"),
            ("a: ['# no', 1e1] # ALLOW", ""),
            ("a: |\n  # ALLOW\nb: 1e1", "1e1"),
            ("a: \"x\n  # ALLOW\n  \"\nb: 1e1", "1e1"),
            ("# a: 1 # ALLOW\nb: 1e1", "1e1"),
            ("a: 1e1 # package-sdk: allow(table_gap)\n# ALLOW", "1e1"),
            ("a: 1e1 # ALLOW\r\nb: 1e2\r", "1e2"),
        ],
    );
    expect_in(
        Code::AmbiguousScalar,
        &[],
        "x.yaml",
        |top| format!("{top}\n{}", role("a: 1e1")),
        &[("# package-sdk: allow(ambiguous_scalar)", "")],
    );
    expect_in(
        Code::InvalidAllow,
        &[],
        "x.yaml",
        role,
        &[
            ("# package-sdk: made this file", ""),
            ("a: '# package-sdk: allow(nope)'", ""),
            ("a: | # package-sdk: allow(table_gap, table_gaps)\n  text", "table_gaps"),
            ("# package-sdk: allow table_gap", "allow table_gap"),
        ],
    );
}

#[test]
fn errors_cannot_be_silenced() {
    let text = format!("# package-sdk: allow(expression_type_error)\n{}", steps("{id: a, set: {any: data.nope}}"));
    assert!(findings(&[(PROCESS, &text)]).iter().any(Finding::is_error));
}

#[test]
fn scenarios() {
    let process = steps("{id: a, PAY}, {id: b, human: {TASK}}");
    let schema = "{required: [id, taskId], properties: {id: {enum: [first]}}}";
    let others = [(PROCESS, &*process), ("schemas/observations/case.opened.yaml", schema)];
    let expect =
        |code, file: &dyn Fn(&str) -> String, cases: &[_]| expect_in(code, &others, "tests/a.test.yaml", file, cases);
    let step = |step: &str| format!("process: p\nname: n\nsteps: [{step}]");
    expect(
        Code::PayloadMismatch,
        &step,
        &[
            ("{emit: {observation: case.other, payload: {id: 1}}}", ""),
            ("{emit: {observation: case.opened, task: b, payload: {id: first}}}", ""),
            ("{emit: {observation: case.opened, task: b, payload: {id: frist}}}", "frist"),
            ("{emit: {observation: case.opened, payload: {id: first}}}", "payload"),
        ],
    );
    expect(
        Code::IgnoredField,
        &step,
        &[
            ("{expect: {events: []}}", ""),
            ("{expect: {tasks: [{step: b, asignee: ann}], timers: [{kind: wait}]}}", "asignee|kind"),
        ],
    );
    expect(
        Code::InvalidMock,
        &|mocks| format!("mocks: {mocks}\n{}", step("{advance: P1D}")),
        &[
            (
                "{skills: {pay@1: [{step: a, when: input.n > 1, timeout: true}]}, agents: {bot: [{step: b, timeout: true}]}}",
                "",
            ),
            ("{skills: {pay@1: [{step: b, when: inptu.n > 1, timeout: true}]}}", "b|inptu"),
            ("{agents: {bott: [{timeout: true}]}}", "bott"),
        ],
    );
    let cases = [("steps: [1]", ""), ("a: [", ""), (&*step("{advance: P1D}"), "process")];
    expect_in(Code::UndiscoveredTest, &others, "tests/a.yaml", str::to_owned, &cases);
}

#[test]
fn a_broken_observation_schema_is_only_a_warning() {
    for text in ["type: [", "type: objcet", "a: 1\na: 2"] {
        let found = findings(&[("schemas/observations/a.b.yaml", text)]);
        assert!(
            matches!(&found[..], [only] if only.code == Code::InvalidObservationSchema && !only.is_error()),
            "{found:?}"
        );
    }
}
