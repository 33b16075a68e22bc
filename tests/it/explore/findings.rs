//! What is reported, and what is not.

use super::{PROCESS, claims, explore, found, list, missing, process, reproduce, text};

const INVARIANTS: &str = "claims/tests/invariants.yaml";

const SIGNED: &str = "
data: {type: object, properties: {signatures: {type: integer}, paid: {type: boolean}}}
start: {on: {observation: claim.filed}, key: \"'claim:' + string(event.payload.id)\", set: {signatures: '0'}}
correlate:
  - {on: {observation: claim.signed}, key: string(event.payload.case), set: {signatures: data.signatures + 1}}
  - on: {observation: claim.withdrawn}
    key: \"'claim:' + string(event.payload.claim.number)\"
    do: [{id: abort, complete: {outcome: withdrawn}}]
timers: [{id: expiry, at: P30D, do: [{id: expire, complete: {outcome: expired}}]}]
stages:
  - id: signing
    exit: data.signatures >= 3
    steps: [{id: open, set: {paid: 'false'}}]
  - id: payout
    entry: stage.signing.completed
    milestones: [{id: settled, when: data.paid}]
    steps:
      - {id: pay, call: {skill: pay@1, input: {amount: '1.0'}}, output: {as: {paid: 'true'}}}";

#[test]
fn waiting_for_events_is_no_stall_but_waiting_for_an_abort_is() {
    let scratch = claims(SIGNED);
    let report = explore(&scratch, "claims --budget 600");
    assert_eq!((found(&report), missing(&report["packages"][0]["reached"])), (vec![], vec![]));
    scratch.edit(PROCESS, "data.signatures >= 3", "data.paid");
    let report = explore(&scratch, "claims --budget 600");
    assert_eq!(found(&report), ["instance_can_stall /spec/stages/0/exit"]);
    reproduce(&scratch, "claims", &report["findings"][0]);
    insta::assert_snapshot!(scratch.run("explore claims --budget 600").stdout);
}

#[test]
fn failures_from_outside_and_raised_ones_are_listed_apart() {
    let scratch = claims(
        "
data: {type: object}
start: {on: {observation: claim.filed}, key: string(event.payload.id)}
stages:
  - id: review
    steps:
      - id: check
        human: {taskType: review, assign: [{role: accountant}], due: P1D, escalations: [{after: due, action: raise, error: {type: late}}]}
      - {id: refuse, when: 'task.customFields.?approved.orValue(true) == false', raise: {type: refused}}
      - {id: pay, call: {skill: pay@1, input: {amount: '1.0'}, timeout: PT1H}}",
    );
    let report = explore(&scratch, "claims");
    assert_eq!((found(&report), &report["packages"][0]["searches"][0]["exhaustive"]), (vec![], &true.into()));
    let causes: Vec<_> = list(&report["acceptedFailures"]).iter().map(|it| text(&it["cause"])).collect();
    assert_eq!(causes, ["outside", "raise", "raise", "outside", "outside"]);
}

#[test]
fn never_reached_is_stated_only_after_an_exhaustive_search() {
    let scratch = claims(
        "
data: {type: object, properties: {amount: {type: number}, note: {type: string}}}
start: {on: {observation: claim.filed}, key: string(event.payload.id), set: {amount: event.payload.amount}}
stages:
  - id: review
    steps:
      - {id: check, human: {taskType: review, assign: [{role: accountant}]}}
      - {id: narrow, when: data.amount * 1.25 > 500.0 && data.amount < 400.5, set: {note: \"'a'\"}}
      - {id: odd, when: data.amount > 500.0 && data.amount < 100.0, do: [{id: inner, set: {note: \"'b'\"}}]}",
    );
    assert_eq!(found(&explore(&scratch, "claims")), ["never_reached /spec/stages/0/steps/2/id"]);
    let report = explore(&scratch, "claims --budget 5");
    assert!(found(&report).is_empty() && missing(&report["packages"][0]["reached"]).contains(&"odd"));
    scratch.edit(PROCESS, "data.amount > 500.0 &&", "data.amount * data.amount == 49.0 &&");
    assert_eq!(found(&explore(&scratch, "claims")), [""; 0]);
}

#[test]
fn a_fault_in_a_child_is_shown_there_and_only_with_what_its_caller_passes() {
    let scratch = claims(
        "
data: {type: object, properties: {amount: {type: integer}}}
start: {on: {observation: claim.filed}, key: string(event.payload.id), set: {amount: int(event.payload.amount)}}
stages: [{id: review, steps: [{id: split, call: {process: share, input: {parts: data.amount, name: \"'a'\"}}}]}]",
    );
    let child = "
data: {type: object, properties: {parts: {type: integer}, each: {type: integer}, name: {type: string}}}
start: {on: {observation: share.wanted}, key: string(event.payload.id)}
stages: [{id: main, steps: [{id: divide, set: {each: 100 / data.parts, name: data.name + '!'}}]}]";
    scratch.write("claims/processes/share.yaml", process("share", child));
    for arguments in ["claims", "claims --process share"] {
        let report = explore(&scratch, arguments);
        assert_eq!(found(&report), ["instance_can_fail /spec/stages/0/steps/0/set/each"]);
        assert_eq!(report["findings"][0]["file"], "claims/processes/share.yaml");
        reproduce(&scratch, "claims", &report["findings"][0]);
    }
}

#[test]
fn what_only_an_operator_brings_about_gets_an_extended_scenario() {
    let scratch = claims(
        "
data: {type: object, properties: {note: {type: string}, other: {type: string}}}
start: {on: {observation: claim.filed}, key: string(event.payload.id), set: {other: \"'a'\"}}
stages:
  - id: review
    discretionary: [{id: remark, set: {other: data.note + '!'}}]
    steps:
      - {id: advance, set: {other: \"'b'\"}, onCompensate: [{id: recover, set: {other: data.note + '.'}}]}
      - {id: check, human: {taskType: review, assign: [{role: accountant}]}}
      - {id: last, set: {note: \"'c'\"}}",
    );
    let report = explore(&scratch, "claims");
    assert_eq!(found(&report).len(), 2, "{report:#}");
    for finding in list(&report["findings"]) {
        assert!(text(&finding["scenarioFile"]).ends_with(".scenario.yaml"));
        reproduce(&scratch, "claims", finding);
    }
}

#[test]
fn an_invariant_is_judged_after_every_step_and_its_faults_have_places() {
    let scratch = claims(SIGNED);
    let file = |condition: &str| {
        format!(
            "\u{feff}format: package-sdk.invariants/v1\r\ninvariants:\r\n  - process: claim\r\n    name: Подписано\r\n    always: {condition}"
        )
    };
    let first = |content: String| {
        scratch.write(INVARIANTS, content);
        let finding = explore(&scratch, "claims --budget 200")["findings"].get(0)?.clone();
        finding["code"].as_str().map(|code| format!("{code} {}:{}", finding["line"], finding["column"]))
    };
    assert_eq!(first(file("data.signatures >= 3 || !milestone.settled")), None);
    assert_eq!(first(file("data.signatures < 2 || status != 'running'")).unwrap(), "invariant_broken 5:13");
    assert_eq!(first(file("data.paid || data.signatres > 1")).unwrap(), "invalid_invariant 5:31");
    assert_eq!(first(file("data.paid || 6 / data.signatures >= 0")).unwrap(), "invalid_invariant 5:26");
    assert_eq!(first(file("data.signatures")).unwrap(), "invalid_invariant 5:13");
    assert_eq!(first(file("has(event.payload.a)")).unwrap(), "invalid_invariant 5:17");
    assert_eq!(first(file("data.paid").replace("claim", "clam")).unwrap(), "invalid_invariant 3:14");
    assert_eq!(first(file("data.paid").replace("v1", "v2")).unwrap(), "invalid_invariant 1:9");
    assert!(first(file("[")).unwrap().starts_with("invalid_yaml"));
    assert_eq!(scratch.run("check claims").status, 0);
}
