//! `--write`: what the scenarios cover, and which files may be replaced.

use std::collections::BTreeMap;
use std::fs;

use super::{claims, explore, found, list, missing};
use crate::support::Scratch;

const GENERATED: &str = "supplier-invoice/tests/generated";
const WRITE: &str = "supplier-invoice --write --budget 500";

fn untested_example() -> Scratch {
    let scratch = Scratch::with_example("supplier-invoice");
    fs::remove_dir_all(scratch.path("supplier-invoice/tests")).unwrap();
    scratch
}

/// By their paths in the scratch folder.
fn generated(scratch: &Scratch) -> BTreeMap<String, String> {
    let names = fs::read_dir(scratch.path(GENERATED)).unwrap().map(|entry| entry.unwrap().file_name());
    names
        .map(|name| format!("{GENERATED}/{}", name.display()))
        .map(|path| (path.clone(), scratch.read(&path)))
        .collect()
}

/// Runs the scenarios, which must pass without a warning, and gives what they miss.
fn missed_under_test(scratch: &Scratch, package: &str) -> Vec<String> {
    let report = scratch.run(&format!("sandbox {package} --json")).json();
    assert!(report["status"] == "passed" && list(&report["problems"]).is_empty(), "{report:#}");
    missing(&report["coverage"]).into_iter().map(str::to_owned).collect()
}

#[test]
fn written_scenarios_are_plain_pass_and_cover_everything() {
    let scratch = untested_example();
    explore(&scratch, WRITE);
    assert_eq!(missed_under_test(&scratch, "supplier-invoice"), [""; 0]);
    let files = generated(&scratch);
    assert!(files.len() < 10 && files.keys().all(|path| path.ends_with(".test.yaml")), "{:?}", files.keys());
    insta::assert_snapshot!(files.values().cloned().collect::<Vec<_>>().join("\n"));
}

#[test]
fn nothing_is_written_where_nothing_is_missing() {
    let scratch = Scratch::with_example("supplier-invoice");
    assert!(scratch.run("explore supplier-invoice --write --budget 200").stdout.contains("wrote nothing"));
    assert!(!scratch.path(GENERATED).exists());
}

#[test]
fn only_its_own_unchanged_files_are_replaced() {
    let scratch = untested_example();
    explore(&scratch, WRITE);
    let first = generated(&scratch);
    let paths: Vec<_> = first.keys().collect();
    // As a checkout on Windows has it.
    scratch.write(paths[1], format!("\u{feff}{}", first[paths[1]].trim_end().replace('\n', "\r\n")));
    let report = explore(&scratch, WRITE);
    assert_eq!(list(&report["packages"][0]["written"]["scenarios"]).len(), first.len());
    assert_eq!(generated(&scratch).keys().collect::<Vec<_>>(), paths);

    let edited = first[paths[0]].clone() + "  - expect: {noSideEffects: true}\n";
    let foreign = "{process: supplier-invoice, name: mine, steps: [{expect: {noSideEffects: true}}]}";
    scratch.write(paths[0], &edited).write(paths[2], foreign);
    explore(&scratch, WRITE);
    assert_eq!((scratch.read(paths[0]), scratch.read(paths[2])), (edited, foreign.to_owned()));
    assert_eq!(missed_under_test(&scratch, "supplier-invoice"), [""; 0]);
}

#[test]
fn files_that_the_process_has_outgrown_are_written_anew() {
    let scratch = untested_example();
    explore(&scratch, WRITE);
    scratch.edit("supplier-invoice/processes/supplier-invoice.yaml", "id: sign-off", "id: consent");
    assert_eq!(scratch.run("test supplier-invoice").status, 1);
    assert_eq!(found(&explore(&scratch, WRITE)), [""; 0]);
    assert_eq!(missed_under_test(&scratch, "supplier-invoice"), [""; 0]);
    assert!(generated(&scratch).values().all(|text| !text.contains("sign-off")));
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link_out_of_the_package() {
    let scratch = untested_example();
    fs::create_dir(scratch.path("elsewhere")).unwrap();
    std::os::unix::fs::symlink(scratch.path("elsewhere"), scratch.path("supplier-invoice/tests")).unwrap();
    assert_eq!(explore(&scratch, "supplier-invoice --write --budget 50")["ok"], false);
    assert_eq!(fs::read_dir(scratch.path("elsewhere")).unwrap().count(), 0);
}

/// One leg of a long process. What it does rests on the first event, on its own form and on the leg before.
const LEG: &str = "
  - id: reviewN
    entry: stage.payoutP.completed
    steps:
      - id: check-N
        human: {taskType: review, assign: [{role: accountant}], due: P2D, escalations: [{after: due, action: remind}]}
        output: {as: {sum: 'step.result.?amount.orValue(0.0)', ok: 'step.result.?approved.orValue(false)', last: data.sum}}
      - {id: refuse-N, when: '!data.ok', complete: {outcome: refused-N}}
      - {id: rare-N, when: \"data.region == 'r-N' && data.sum > 70N.0 && data.last < 2N.0\", set: {flag: 'true'}}
      - id: both-N
        fork:
          branches:
            - id: vote-N
              do:
                - id: sign-N
                  approve: {approvers: [{role: accountant}, {role: accountant}], quorum: all}
                  output: {as: {ok: step.result.outcome == 'approved'}}
            - {id: rest-N, do: [{id: pause-N, wait: PT1H}]}
      - {id: decline-N, when: '!data.ok', complete: {outcome: declined-N}}
  - id: payoutN
    entry: stage.reviewN.completed
    steps:
      - id: attempt-N
        try:
          retry: {limit: 1, delay: PT5M, on: [busy-N]}
          do: [{id: pay-N, call: {skill: pay@1, input: {amount: data.sum}}}]
          catch: [{errors: {type: closed-N}, do: [{id: unpaid-N, complete: {outcome: unpaid-N}}]}]";

#[test]
fn a_long_process_is_covered() {
    let legs = (1..=6).map(|leg| LEG.replace("payoutP", &format!("payout{}", leg - 1)).replace('N', &leg.to_string()));
    let start = "
data:
  type: object
  properties: {region: {type: string}, sum: {type: number}, last: {type: number}, ok: {type: boolean}, flag: {type: boolean}}
start: {on: {observation: claim.filed}, key: string(event.payload.id), set: {region: event.payload.region}}
stages:
  - {id: payout0, steps: [{id: open, set: {sum: '0.0'}}]}";
    let scratch = claims(&(start.to_owned() + &legs.collect::<String>()));
    let report = explore(&scratch, "claims --budget 3000");
    let elements = &report["packages"][0]["reached"][0]["elements"];
    assert_eq!((found(&report), &elements["total"]), (vec![], &74.into()));
    assert!(list(&elements["missing"]).len() <= 7, "{elements:#}");
}
