//! Small files that ask for endless work: expressions, schemas, loops and timers.

use super::*;

const START: &str = "{emit: {observation: claim.filed, payload: {id: 1, amount: 5}}}";

/// The package with more steps in front, and a free field `t` in its data.
fn with_steps(steps: &str) -> Scratch {
    let scratch = claims();
    scratch.edit(
        PROCESS,
        "        - id: check\n",
        &format!("        - {{id: first, do: [{steps}]}}\n        - id: check\n"),
    );
    scratch.edit(PROCESS, "      note:", "      t: {}\n      note:");
    scratch
}

/// What `test` says of a scenario with these further keys, which must fail.
#[track_caller]
fn failure(scratch: &Scratch, scenario: &str) -> String {
    scratch.write("claims/tests/a.test.yaml", format!("{{process: claim, name: A, {scenario}}}"));
    let finished = scratch.run("test claims");
    assert!(finished.status == 1 && finished.stdout.contains("0 passed, 1 failed"), "{}", finished.stdout);
    finished.stdout
}

fn started(scratch: &Scratch) -> String {
    failure(scratch, &format!("steps: [{START}, {{advance: P999D}}, {{expect: {{status: completed}}}}]"))
}

/// The nearest that a process comes to an endless loop: the steps run 21 ^ 4 times.
fn looped(steps: &str, delay: &str) -> String {
    let retry =
        |inner, level| format!("{{id: l{level}, try: {{retry: {{limit: 20, delay: {delay}}}, do: [{inner}]}}}}");
    (0..4).fold(format!("{steps}, {{id: again, raise: {{type: again}}}}"), retry)
}

#[test]
fn a_deep_expression_is_refused() {
    let nested = |levels| format!("{{id: a, set: {{t: '{}1{}'}}}}", "(".repeat(levels), ")".repeat(levels));
    let sum = format!("{{id: a, set: {{t: '{}1'}}}}", "1 + ".repeat(32));
    let cases = [
        (nested(100_000), "schema_violation"),
        (nested(1900), "expression_type_error"),
        (sum, "expression_too_complex"),
    ];
    for (step, code) in cases {
        assert!(with_steps(&step).codes("check claims").contains(&format!("{PROCESS} {code}")), "{code}");
    }
}

#[test]
fn a_long_path_is_refused() {
    let scratch = with_steps(&format!("{{id: a, set: {{? t{}: '1'}}}}", ".a".repeat(9000)));
    assert_eq!(refusal(&scratch), format!("{PROCESS} limit_exceeded: this path has more than 200 parts"));
}

#[test]
fn a_circle_of_requirements_is_named() {
    let scratch = Scratch::new();
    scratch.manifest("claims", "requires: [other]").manifest("other", "requires: [claims]");
    assert!(refusal(&scratch).ends_with("requires_cycle: these packages require each other: claims → other → claims"));
}

#[test]
fn a_schema_cannot_ask_for_endless_work() {
    let reference = |level: usize| format!("{{$ref: '#/$defs/a{level}'}}");
    let doubling = many(40, |level| format!("a{level}: {{anyOf: [{0}, {0}]}}", reference(level + 1)));
    let chain = many(2000, |level| format!("a{level}: {}", reference(level + 1)));
    let by_item = format!("{{type: array, items: {}}}", reference(0));
    let cases = [
        (format!("a0: {}, a1: {}", reference(1), reference(0)), "goes round in a circle", true),
        (format!("{chain}, a2000: {{}}"), "more than 300 schemas deep", true),
        (format!("{doubling}, a40: {{type: string}}"), "more than 300000 schemas", true),
        (format!("a0: {{anyOf: [{by_item}, {by_item}]}}"), "more than 300000 schemas", false),
    ];
    for (definitions, why, for_any_value) in cases {
        let scratch = claims();
        scratch.edit(
            PROCESS,
            "    properties:\n",
            &format!("    $defs: {{{definitions}}}\n    properties:\n      t: {}\n", reference(0)),
        );
        assert_eq!(scratch.codes("check claims") == [format!("{PROCESS} limit_exceeded")], for_any_value, "{why}");
        let nested = "[".repeat(50) + "1" + &"]".repeat(50);
        let said = failure(&scratch, &format!("given: {{data: {{t: {nested}}}}}, steps: [{{advance: PT1H}}]"));
        assert!(said.contains("for this value the schema") && said.contains(why), "{said}");
    }
}

#[test]
fn a_recursive_schema_still_judges_a_tree() {
    let scratch = claims();
    let tree = "{type: array, items: {$ref: '#/properties/t'}}";
    scratch.edit(PROCESS, "      note:", &format!("      t: {tree}\n      note:"));
    let said = failure(&scratch, "given: {data: {t: [[], [[[], 7]]]}}, steps: [{advance: PT1H}]");
    assert!(said.contains("at /t/1/0/1: 7 is not of type") && !said.contains("limit_exceeded"), "{said}");
}

#[test]
fn a_schema_fetches_nothing() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let scratch = with_steps("{id: a, call: {skill: pay@1, input: {amount: '1.0'}}}");
    scratch.write("outside.json", "{}");
    let skill = scratch.read("claims/skills/pay.yaml");
    for target in [
        format!("http://{}/a.json", listener.local_addr().unwrap()),
        format!("file://{}", scratch.path("outside.json").display()),
    ] {
        scratch.write(
            "claims/skills/pay.yaml",
            skill.replace("memo: {type: string}", &format!("memo: {{$ref: '{target}'}}")),
        );
        scratch.write(
            "claims/tests/a.test.yaml",
            format!("{{process: claim, name: A, steps: [{START}, {{expect: {{status: running}}}}]}}"),
        );
        assert_eq!(scratch.run("test claims").status, 1, "{target}");
    }
    assert_eq!(listener.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
fn a_process_that_calls_itself_is_stopped() {
    let scratch = with_steps("{id: a, call: {process: claim}}");
    scratch.edit(PROCESS, "event.payload.amount", "'1.0'");
    assert!(started(&scratch).contains("more than 5000 inputs"));
}

#[test]
fn retries_end() {
    let step = "{id: a, set: {t: '1'}}";
    assert!(started(&with_steps(&looped(step, "PT1S"))).contains("more than 5000 inputs"));
    assert!(started(&with_steps(&looped(step, "PT0S"))).contains("step_limit_exceeded"));
}

#[test]
fn a_loop_cannot_grow_its_data_or_work_for_ever() {
    let overworked = "computes and copies more than 256 MiB";
    let nest = format!("{}data.t{}", "[".repeat(20), "]".repeat(20));
    let wide = format!("[{}]", many(1000, |_| 1));
    let scans = format!("[{}]", many(40, |_| "cal.workdaysBetween(instance.startedAt, timestamp(0), 'office')"));
    let cases = [
        ("[dyn(data.t), dyn(data.t)]", "PT0S", format!("one input {overworked}")),
        (&wide, "PT1S", format!("the scenario {overworked}")),
        (&nest, "PT0S", "`a10` raises `expression_error`".to_owned()),
        (&scans, "PT1S", overworked.to_owned()),
    ];
    for (value, delay, why) in cases {
        let step = format!("{{id: a, set: {{t: \"{value}\"}}}}");
        let steps = if value == nest {
            many(11, |index| step.replace("id: a", &format!("id: a{index}")))
        } else {
            looped(&step, delay)
        };
        let said = started(&with_steps(&format!("{{id: seed, set: {{t: '1'}}}}, {steps}")));
        assert!(said.contains(&why), "{value}:\n{said}");
    }
}

#[test]
fn a_huge_pattern_costs_a_check_nothing_and_is_refused_when_used() {
    let step = |index| format!("{{id: a{index}, set: {{t: '\"a\".matches(r\"(\\pL{{100}}){{10}}\")'}}}}");
    assert!(started(&with_steps(&many(3, step))).contains("the pattern is too large"));
}

#[cfg(unix)]
#[test]
fn an_endless_export_is_refused() {
    let finished = claims().run("replay claims --instances /dev/zero");
    assert!(
        finished.status == 1 && finished.stdout.contains("line 1: it is longer than 128 MiB"),
        "{}",
        finished.stdout
    );
}

#[test]
fn a_calendar_is_not_scanned_for_ever() {
    let far = "cal.addWorkdays(instance.startedAt, 9223372036854775807, 'office')";
    let said = started(&with_steps(&format!("{{id: a, set: {{t: \"{far}\"}}}}")));
    assert!(said.contains("18300") || said.contains("50 years"), "{said}");
}

#[test]
fn the_search_for_gaps_in_a_table_ends() {
    let scratch = claims();
    let inputs = many(20, |input| format!("{{id: i{input}, expr: data.amount}}"));
    let rows = many(20, |input| {
        format!("{{when: {{i{input}: '1,3,5', i19: '<0'}}, then: {{o: 1}}}}").replace("i19: '1,3,5', ", "")
    });
    let last = "{when: {i19: '>=0'}, then: {o: 1}}";
    let table =
        format!("{{id: wide, hitPolicy: first, inputs: [{inputs}], outputs: [{{id: o}}], rules: [{rows}, {last}]}}");
    scratch.edit(PROCESS, "  decisions:\n", &format!("  decisions:\n    - {table}\n"));
    assert!(scratch.codes("check claims").contains(&format!("{PROCESS} table_check_truncated")));
}
