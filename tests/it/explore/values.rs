//! The values that are made up: enough to reach everything, and none that a correct process would fail on.

use super::{claims, explore, found, missing};

#[test]
fn untyped_payloads_get_what_their_uses_need() {
    let scratch = claims(
        r#"
calendar: office
data:
  type: object
  properties:
    code: {type: string, pattern: '^[A-Z]{2}-\d{4}$'}
    kind: {type: string, enum: [taxi, hotel]}
    lines: {type: array}
    team: {type: string}
    until: {type: string, format: date-time}
    count: {type: integer, minimum: 1}
    note: {type: string}
    trip: {type: object}
start:
  on: {observation: claim.filed, source: portal, where: "event.payload.version == 2.0"}
  key: string(event.payload.id)
  set:
    code: event.payload.code
    kind: event.payload.kind
    lines: event.payload.lines
    team: event.payload.team
    until: timestamp(event.payload.until)
    count: int(event.payload.count)
    note: "event.payload.email.split('@')[1] + event.payload.tags[0] + event.payload.?note.orValue('')"
    trip: event.payload.trip
stages:
  - id: review
    steps:
      - {id: each, set: {note: "string({'taxi': 10, 'hotel': 90}[data.kind] / data.count)"}}
      - {id: luxury, when: "data.lines.exists(l, l.price > 700.0 && l.class in ['first'])", set: {note: "'a'"}}
      - {id: many, when: size(data.lines) > 4, set: {note: "'b'"}}
      - {id: abroad, when: "has(data.trip.to) && data.trip.to.country != 'PT'", set: {note: "'c'"}}
      - {id: lisbon, when: "data.code.matches('^LX-[0-9]{4}$')", set: {note: "'d'"}}
      - {id: late, when: data.until < instance.clock, set: {note: "'e'"}}
      - {id: over, when: double(data.count) > settings.limit, set: {note: "'f'"}}
      - id: check
        human: {taskType: review, assign: [{expr: "'role:' + data.team"}], due: {at: "cal.addWorkdays(data.until, 2)"}}"#,
    );
    let report = explore(&scratch, "claims --budget 600");
    assert_eq!(found(&report), [""; 0], "{report:#}");
    assert_eq!(missing(&report["packages"][0]["reached"]), [""; 0]);
}

#[test]
fn a_scenario_lends_a_value_that_cannot_be_guessed_but_not_its_invalid_input() {
    let scratch = claims(
        "
data: {type: object, properties: {amount: {type: integer}, note: {type: string}}}
start:
  on: {observation: claim.filed}
  key: string(event.payload.id)
  set: {amount: int(event.payload.amount), note: string(event.payload.note)}
stages:
  - id: review
    steps:
      - id: square
        when: data.amount * data.amount == 1369
        human: {taskType: review, assign: [{role: accountant}]}
        output: {as: {note: data.note + string(step.result.amount + 1.0)}}",
    );
    assert_eq!(found(&explore(&scratch, "claims --budget 300")), [""; 0]);
    let seed = |given: &str, step: &str| format!("{{process: claim, name: a, given: {{{given}}}, steps: [{step}]}}");
    for scenario in [
        seed("", "{emit: {observation: claim.filed, payload: {id: a, amount: 37}}}"),
        seed("data: {amount: 37}", "{expect: {status: running}}"),
    ] {
        scratch.write("claims/tests/a.test.yaml", scenario);
        let report = explore(&scratch, "claims --budget 300");
        assert_eq!(found(&report), ["instance_can_fail /spec/stages/0/steps/0/output/as/note"]);
        assert!(super::text(&report["findings"][0]["message"]).contains("step.result.amount"), "{report:#}");
    }
}
