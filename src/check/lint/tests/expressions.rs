use super::*;

fn expression(text: &str) -> String {
    steps(&format!("{{id: a, set: {{any: \"{text}\"}}}}"))
}

#[test]
fn stages_and_milestones_must_exist() {
    let file = |text: &str| {
        let stage = "id: first-look, milestones: [{id: big-sum, when: data.n > 5}]";
        process(&format!("stages: [{{{stage}, steps: [{{id: a, set: {{any: \"{text}\"}}}}]}}]"))
    };
    expect(
        Code::UnknownStage,
        file,
        &[
            ("stage['first-look'].active", ""),
            ("stage[data.who].active", ""),
            ("[{'x': 1}].map(stage, stage.x)", ""),
            ("stage.first_look.active", "first_look"),
            ("stage[?'frist-look'].hasValue()", "'frist-look'"),
        ],
    );
    expect(
        Code::UnknownMilestone,
        file,
        &[
            ("'big-sum' in milestone", ""),
            ("'bigsum' in milestone", "'bigsum'"),
            ("milestone.?bigSum.orValue(false)", "bigSum"),
            ("has(milestone.bigSum)", "bigSum"),
        ],
    );
    expect(Code::UnknownField, file, &[("stage['first-look'].complete", "complete")]);
}

#[test]
fn fields_of_untyped_objects_must_exist() {
    expect(
        Code::UnknownField,
        steps,
        &[
            ("{id: a, set: {any: \"data.odd['a-b']\"}}", ""),
            ("{id: a, set: {any: data.odd.d}}", "d"),
            ("{id: a, set: {odd: \"{'d': 1}\"}}, {id: b, set: {any: data.odd.d}}", ""),
            ("{id: a, set: {any: data.any.thing}}", ""),
            (
                "{id: a, listen: {any: [{on: {observation: a.b}}]}, output: {as: {any: step.result.event.payload.x}}}",
                "",
            ),
            (
                "{id: a, listen: {any: [{on: {observation: a.b}}]}, output: {as: {any: step.result.event.paylod}}}",
                "paylod",
            ),
            ("{id: a, PAY}, {id: b, set: {any: step.result.idd}}", "idd"),
            ("{id: a, when: data.n > 1, PAY}, {id: b, set: {any: step.result.idd}}", ""),
            ("{id: a, call: {agent: bot}, output: {as: {any: step.result.x}}}", ""),
            (
                "{id: a, human: {TASK, form: {schema: {type: object, properties: {a-b: {}}}}}, output: {as: {any: step.result.note}}}",
                "",
            ),
        ],
    );
}

#[test]
fn an_observation_schema_describes_the_event_of_its_trigger() {
    let schema =
        [("schemas/observations/case.paid.yaml", "properties: {id: {}, rows: {items: {properties: {sku: {}}}}}")];
    let file = |steps: &str| {
        process(&format!(
            "correlate: [{{on: {{observation: case.paid}}, key: event.payload.id, do: [{steps}]}}],
            stages: [{{id: main, steps: [{{id: z, set: {{any: event.payload.other}}}}]}}]"
        ))
    };
    expect_in(
        Code::UnknownField,
        &schema,
        PROCESS,
        file,
        &[
            ("{id: a, set: {any: event.payload.taskId}}", ""),
            ("{id: a, set: {any: event.payload.rowz}}", "rowz"),
            ("{id: a, set: {any: 'event.payload.rows.map(r, [r].map(x, r.skuu))'}}", "skuu"),
            ("{id: a, listen: {any: [{on: {observation: a.b}}]}}, {id: b, set: {any: event.payload.rowz}}", ""),
            (
                "{id: a, listen: {any: [{on: {observation: case.paid}}]}, output: {as: {any: step.result.event.payload.rowz}}}",
                "rowz",
            ),
        ],
    );
}

#[test]
fn literals_that_fail() {
    expect(
        Code::InvalidLiteral,
        expression,
        &[
            ("data.who.matches('^[a-z]{2}$') && duration('P1D') > duration('90m')", ""),
            ("timestamp('2026-01-05T09:00:00+0300').getHours('Europe/Moscow')", ""),
            ("data.who.contains('(')", ""),
            ("matches(data.who, '(?=a)')", "'(?=a)'"),
            ("duration('3d')", "'3d'"),
            ("instance.clock.getHours('MSK+3')", "'MSK+3'"),
            ("cal.isWorkday(instance.clock, 'nowhere')", "'nowhere'"),
        ],
    );
}

#[test]
fn untyped_numbers_are_doubles() {
    expect(
        Code::UntypedNumber,
        expression,
        &[
            ("event.payload.n + 1.0", ""),
            ("event.payload.n > 1 && int(event.payload.n) + 1 > 2", ""),
            ("event.payload.n + event.payload.m", ""),
            ("[1, 'a'][0] + 1", ""),
            ("dyn(1) + 1", ""),
            ("data.n * event.payload.n", "event.payload.n"),
            ("event.payload.?n.orValue(0) + 1", "event.payload.?n.orValue(0)"),
            ("event.payload.rows.map(r, r.count * 2)", "r.count"),
        ],
    );
    expect(
        Code::NumberPrintedWithExponent,
        expression,
        &[
            ("'a' + string(data.n) + string(data.rate) + string(1.5) + string(event.payload.x)", ""),
            ("string(data.sum)", ""),
            ("string(data.sum) + ' EUR'", "string(data.sum)"),
        ],
    );
}

#[test]
fn values_must_fit_their_field() {
    expect(
        Code::ValueOutsideSchema,
        expression,
        &[
            ("data.state == 'open' && data.n < 100 && data.n >= 0 && data.state != ''", ""),
            ("data.?state.orValue('none') == 'none'", ""),
            ("data.state > 'a' && has(data.state) == true", ""),
            ("'opne' != data.state", "'opne'"),
            ("data.state in ['open', 'shutt']", "'shutt'"),
            ("data.n > 200", "200"),
        ],
    );
    expect(
        Code::ValueOutsideSchema,
        steps,
        &[
            ("{id: a, set: {state: \"data.n > 1 ? 'open' : 'closed'\", n: '100'}}", "'closed'"),
            ("{id: a, call: {skill: pay@1, input: {mode: \"'fats'\"}}}", "'fats'"),
            (
                "{id: a, approve: {approvers: [{role: clerk}], quorum: any}, output: {as: {flag: \"step.result.outcome == 'approve'\"}}}",
                "'approve'",
            ),
        ],
    );
}

/// A table with one input and one row, whose output goes to `data.state` and names a role in `data.text`.
fn table(case: &str) -> String {
    let [input, cell, output] = case.splitn(3, " ; ").collect::<Vec<_>>()[..] else { panic!("{case}") };
    process(&format!(
        "decisions: [{{id: t, hitPolicy: first, inputs: [{{id: x, expr: {input}}}], outputs: [{{id: y}}],
          rules: [{{when: {{x: {cell}}}, then: {{y: {output}}}}}]}}],
        stages: [{{id: main, steps: [{{id: a, decide: {{table: t}}, output: {{as: {{state: step.result.y, text: step.result.y}}}}}},
          {{id: b, human: {{taskType: review, assign: [{{expr: \"'role:' + data.text\"}}]}}}}]}}]"
    ))
}

#[test]
fn cells_and_outputs_of_tables() {
    expect(
        Code::SuspiciousTableCell,
        table,
        &[
            ("data.n ; '>10' ; open", ""),
            ("data.n ; '100,200, 0,0.5' ; open", ""),
            ("data.who ; '<none>' ; open", ""),
            ("data.who ; \"'a', 'b'\" ; open", ""),
            ("data.any ; '>10' ; open", "'>10'"),
            ("data.who ; '[2026-01-01..2026-02-01)' ; open", "'[2026-01-01..2026-02-01)'"),
            ("data.n ; '1,000,000' ; open", "'1,000,000'"),
        ],
    );
    expect(
        Code::ValueOutsideSchema,
        table,
        &[("data.state ; 'open, shut' ; null", ""), ("data.state ; 'open, shutt' ; opne", "shutt|opne")],
    );
    expect(
        Code::UndeclaredRole,
        table,
        &[("data.n ; 1 ; clerk", ""), ("data.n ; 1 ; ''", ""), ("data.n ; 1 ; clerc", "clerc")],
    );
}

#[test]
fn exclusions_must_not_rest_on_the_payload_alone() {
    let file = |list: &str| {
        steps(&format!(
            "{{id: a, set: {{text: event.actorId}}}},
            {{id: b, approve: {{approvers: [{{role: clerk}}], quorum: any, separationOfDuties: {list}}}}}"
        ))
    };
    expect(
        Code::UntrustedExclusion,
        file,
        &[
            ("'[data.who, data.text]'", ""),
            ("\"[data.who, 'ann']\"", ""),
            ("'[]'", ""),
            ("'[data.who]'", "'[data.who]'"),
        ],
    );
}

#[test]
fn only_the_platform_s_goal_id_is_retired() {
    expect(Code::DeprecatedGoalId, expression, &[("event.payload.goalId", ""), ("task.goalId", "goalId")]);
    let rule = |title: &str| {
        let action =
            format!("{{kind: ensure_work, taskType: review, dedupKeyTemplate: k, fields: {{title: '{title}'}}}}");
        object("WorkRule", "r", &format!("{{trigger: {{kind: observation, type: a.b}}, action: {action}}}"))
    };
    expect_in(
        Code::DeprecatedGoalId,
        &[],
        "rule.yaml",
        rule,
        &[("{{payload.data.goalId}} is no task.goalId", ""), ("goalId: {{ task.goalId }}", "goalId")],
    );
}
