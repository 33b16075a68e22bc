use super::*;

#[test]
fn events_must_be_routed() {
    let file = |entry: &str| {
        process(&format!(
            "correlate: [{entry}], stages: [{{id: main, steps: [{{id: a, listen: {{any: [{{on: {{observation: case.paid, source: bank}}}}]}}}}]}}]"
        ))
    };
    expect(
        Code::UnheardEvent,
        file,
        &[
            ("{on: {observation: case.paid, where: event.payload.ok}, key: event.payload.id}", ""),
            ("{on: {observation: case.paid, source: shop}, key: event.payload.id}", "case.paid"),
            ("{on: {observation: case.payed}, key: event.payload.id}", "case.paid"),
        ],
    );
    let file = |key: &str| {
        process(&format!(
            "correlate: [{{on: {{observation: case.opened}}, key: {key}}}], stages: [{{id: main, steps: [{{id: a, PAY}}]}}],
            onEvent: [{{on: {{observation: case.opened}}, do: [{{id: b, PAY}}]}}]"
        ))
    };
    expect(Code::UnheardEvent, file, &[("event.payload.parent", ""), ("event.payload.id", "case.opened")]);
}

#[test]
fn a_milestone_is_absent_until_reached() {
    let file = |rest: &str| {
        process(&format!(
            "stages: [{{id: main, milestones: [{{id: ok, when: \"data.text == 'ok'\"}}, {{id: known, when: has(data.who)}}],
              steps: [{{id: a, human: {{TASK}}, output: {{as: {{text: step.result.verdict}}}}}}], {rest}}}]"
        ))
    };
    expect(
        Code::MilestoneMayBeUnset,
        file,
        &[
            ("exit: milestone.ok", "milestone.ok"),
            ("exit: \"milestone['ok'] || data.n > 5\"", "milestone['ok']"),
            ("exit: milestone.known", ""),
            ("exit: has(milestone.ok) && milestone.ok", ""),
            ("exit: \"'ok' in milestone && milestone.ok\"", ""),
            ("exit: \"data.text == 'ok' && milestone.ok\"", ""),
            ("}, {id: next, entry: milestone.known, steps: [{id: b, PAY}]", "milestone.known"),
            ("}, {id: next, entry: stage.main.completed && milestone.known, steps: [{id: b, PAY}]", ""),
            ("}, {id: next, entry: stage.main.completed && milestone.ok, steps: [{id: b, PAY}]", "milestone.ok"),
            ("}, {id: next, entry: has(milestone.ok), steps: [{id: b, when: milestone.ok, PAY}]", ""),
            ("}, {id: next, entry: \"data.text == 'ok'\", steps: [{id: b, when: milestone.ok, PAY}]", ""),
        ],
    );
}

#[test]
fn optional_results_need_a_guard() {
    let file = |text: &str| steps(&format!("{{id: a, human: {{TASK}}, output: {{as: {{any: \"{text}\"}}}}}}"));
    expect(
        Code::MayBeUnset,
        file,
        &[
            ("step.result.verdict + '!'", ""),
            ("step.result.note", ""),
            ("step.result.note == 'a'", ""),
            ("has(step.result.note) ? size(step.result.note) : 0", ""),
            ("step.result.verdict == 'bad' ? step.result.note + '!' : ''", ""),
            ("step.result.note + step.result.note", "step.result.note"),
            ("step.result.score > 3", "step.result.score"),
        ],
    );
}

#[test]
fn data_that_only_some_paths_write_needs_a_guard() {
    let expand =
        |text: &str| text.replace("WRITE", "set: {text: data.who}").replace("USE", "set: {any: size(data.text)}");
    let listen = |rest: &str| {
        format!(
            "{{id: a, listen: {{any: [{{on: {{observation: a.b}}, do: [{{id: w, WRITE}}]}}]{rest}}}}}, {{id: u, USE}}"
        )
    };
    let attempt = |handler: &str| {
        format!(
            "{{id: a, try: {{do: [{{id: p, PAY}}, {{id: w, WRITE}}], catch: [{{do: [{{id: h, {handler}}}]}}]}}}}, {{id: u, USE}}"
        )
    };
    expect(
        Code::MayBeUnset,
        |text| steps(&expand(text)),
        &[
            ("{id: w, WRITE}, {id: u, USE}", ""),
            ("{id: w, when: data.n > 5, WRITE}, {id: u, USE}", "data.text"),
            ("{id: w, when: 'true', WRITE}, {id: u, USE}", ""),
            ("{id: w, when: '!has(data.text)', WRITE}, {id: u, USE}", ""),
            ("{id: w, when: data.n > 5, WRITE}, {id: u, when: data.n > 9, USE}", ""),
            ("{id: w, when: data.n > 5, WRITE}, {id: v, when: data.n <= 5, WRITE}, {id: u, USE}", ""),
            ("{id: w, when: data.n > 5, WRITE}, {id: e, when: data.n <= 5, LEAVE}, {id: u, USE}", ""),
            ("{id: a, when: data.n > 5, do: [{id: w, WRITE}, {id: u, USE}]}", ""),
            ("{id: w, PAY, output: {as: {text: step.result.memo}}}, {id: u, USE}", "data.text"),
            ("{id: w, PAY, output: {as: {text: step.result.id}}}, {id: u, USE}", ""),
            (&listen(""), ""),
            (&listen(", timeout: P1D"), "data.text"),
            (&listen(", timeout: P1D, onTimeout: [{id: e, LEAVE}]"), ""),
            (&listen(", timeout: P1D, onTimeout: [{id: v, WRITE}]"), ""),
            (&attempt("set: {flag: 'true'}"), "data.text"),
            (&attempt("WRITE"), ""),
            (&attempt("raise: {type: again}"), ""),
        ],
    );
    let file = |entry: &str| {
        process(&expand(&format!(
            "stages: [{{id: main, steps: [{{id: w, when: data.n > 5, WRITE}}]}}, {{id: next, entry: {entry}, steps: [{{id: u, USE}}]}}]"
        )))
    };
    expect(
        Code::MayBeUnset,
        file,
        &[("stage.main.completed", "data.text"), ("stage.main.completed && data.n > 5", "")],
    );
}

#[test]
fn a_branch_loses_bindings_made_outside_it() {
    let fork = |step: &str| {
        format!("{{id: f, fork: {{branches: [{{id: l, do: [{step}]}}, {{id: r, do: [{{id: q, PAY}}]}}]}}}}")
    };
    let caught = |step: &str| format!("{{id: t, try: {{do: [{{id: p, PAY}}], catch: [{{as: e, do: [{step}]}}]}}}}");
    let read = "{id: u, set: {any: e.type}}";
    expect(
        Code::BindingLostInFork,
        steps,
        &[
            (&fork(&caught(read)), ""),
            (&caught(&fork(read)), "e.type"),
            (
                &format!("{{id: a, PAY, onCompensate: [{}]}}", fork("{id: u, set: {any: compensated.id}}")),
                "compensated.id",
            ),
        ],
    );
}

#[test]
fn steps_after_a_block_that_always_ends() {
    let fork = |mode: &str| {
        format!(
            "fork: {{mode: {mode}, branches: [{{id: l, do: [{{id: e, LEAVE}}]}}, {{id: r, do: [{{id: q, PAY}}]}}]}}"
        )
    };
    expect(
        Code::StepsAfterEnd,
        |kind| steps(&format!("{{id: a, {kind}}}, {{id: z, PAY}}")),
        &[
            ("do: [{id: e, LEAVE}]", "z"),
            ("do: [{id: e, when: data.n > 1, LEAVE}]", ""),
            ("PAY, onCompensate: [{id: e, LEAVE}]", ""),
            ("try: {do: [{id: e, raise: {type: x}}], catch: [{do: [{id: q, PAY}]}]}", ""),
            ("try: {do: [{id: e, raise: {type: x}}], catch: [{do: [{id: q, LEAVE}]}]}", "z"),
            ("listen: {any: [{on: {observation: a.b}, do: [{id: e, LEAVE}]}]}", "z"),
            ("listen: {any: [{on: {observation: a.b}, do: [{id: e, LEAVE}]}], timeout: P1D}", ""),
            (&fork("all"), "z"),
            (&fork("compete"), ""),
        ],
    );
}

#[test]
fn fields_of_steps() {
    let step = |keys: &str| steps(&format!("{{id: a, {keys}}}"));
    expect(
        Code::IgnoredField,
        step,
        &[
            ("wait: P1D, output: {as: {flag: 'true'}}", ""),
            ("set: {flag: 'true'}, onCompensate: [{id: b, PAY}]", ""),
            ("do: [{id: b, PAY}], export: {as: {flag: 'true'}}, onCompensate: [{id: c, PAY}]", "export|onCompensate"),
            ("wait: P1D, input: {from: data.n}", "input"),
        ],
    );
    expect(
        Code::InexactDuration,
        step,
        &[("wait: P1WT1M", ""), ("human: {TASK, due: {duration: P1Y2M, warnBefore: P1MT1H}}", "P1Y2M|P1MT1H")],
    );
    expect(
        Code::EscalationWithoutDue,
        step,
        &[
            ("human: {TASK, escalations: [{after: P1D, action: remind}]}", ""),
            ("approve: {approvers: [{role: clerk}], quorum: any, onDue: reject}", "onDue"),
        ],
    );
    expect(
        Code::MissingPermission,
        step,
        &[
            ("PAY", ""),
            ("do: [{id: b, remember: {facts: {a: '1'}}}, {id: c, remember: {facts: {a: '2'}}}]", "remember"),
        ],
    );
    expect(
        Code::UndeclaredRole,
        step,
        &[
            ("human: {taskType: review, assign: [{expr: \"'role:' + data.who\"}, {expr: \"'ann'\"}]}", ""),
            (
                "human: {taskType: review, assign: [{expr: \"data.n > 1 ? 'role:clerk' : 'role:clerc'\"}]}",
                "'role:clerc'",
            ),
        ],
    );
}

#[test]
fn forms_must_agree_with_their_type_and_layout() {
    let form = |keys: &str| steps(&format!("{{id: a, human: {{TASK, form: {{schema: {{type: object, {keys}}}}}}}}}"));
    expect(
        Code::FormConflictsWithType,
        form,
        &[
            (
                "required: [verdict], properties: {verdict: {enum: [ok]}, score: {type: integer, maximum: 3}, more: {}}",
                "",
            ),
            ("required: [verdict], properties: {verdict: {type: string, pattern: ^ok$}}", ""),
            ("allOf: [{required: [verdict]}], properties: {note: {}}", ""),
            ("required: [verdict], properties: {verdict: {enum: [ok, fine]}, score: {type: integer}}", "fine|score"),
            ("properties: {verdict: {enum: [ok]}}", "verdict"),
            ("properties: {note: {type: string}}", "properties"),
        ],
    );
    let layout = |element: &str| {
        let schema =
            "{type: object, properties: {rows: {type: array}, party: {properties: {name: {}}}, far: {$ref: '#'}}}";
        steps(&format!("{{id: a, human: {{TASK, form: {{schema: {schema}, uischema: {{elements: [{element}]}}}}}}}}"))
    };
    expect(
        Code::UnknownFormScope,
        layout,
        &[
            (
                "{scope: '#'}, {scope: '#/properties/party/properties/name'}, {scope: '#/properties/far/properties/rows'}",
                "",
            ),
            ("{scope: '#/properties/rows', options: {detail: {elements: [{scope: '#/properties/sku'}]}}}", ""),
            ("{rule: {condition: {scope: '#/properties/party/properties/nmae'}}}", "nmae"),
        ],
    );
}

#[test]
fn lints_work_beside_errors_but_not_on_what_a_slip_hides() {
    let codes =
        |text: &str| -> Vec<_> { findings(&[(PROCESS, &steps(text))]).iter().map(|finding| finding.code).collect() };
    assert_eq!(
        codes("{id: a, set: {any: data.nope}}, {id: b, wait: P1M}"),
        [Code::ExpressionTypeError, Code::InexactDuration]
    );
    assert_eq!(
        codes("{id: a, human: {TASK, deu: P1D, escalations: [{after: due, action: remind}]}}"),
        [Code::SchemaViolation]
    );
}
