//! Each case is a small package, and what the lints must underline in it. Most are near misses, which must give nothing.

mod expressions;
mod files;
mod flow;

use crate::check::analyse;
use crate::finding::{Code, Finding};
use crate::package::{Environment, Selection, Workspace};
use crate::source::{Memory, applied};

const PROCESS: &str = "processes/p.yaml";

fn object(kind: &str, key: &str, spec: &str) -> String {
    format!("apiVersion: taimen.ai/v1\nkind: {kind}\nkey: {key}\nspec: {spec}\n")
}

/// A process with these further keys, in flow style.
fn process(keys: &str) -> String {
    let data = "{type: object, properties: {
        n: {type: integer, minimum: 0, maximum: 100}, sum: {type: number}, rate: {type: number, maximum: 1},
        who: {type: string}, text: {type: string}, at: {type: string, format: date-time}, any: {},
        state: {type: string, enum: [open, shut]}, flag: {type: boolean},
        odd: {type: object, properties: {a-b: {}, c: {}}}}}";
    let start = "{on: {observation: case.opened}, key: event.payload.id,
        set: {n: int(event.payload.n), sum: event.payload.sum, who: event.payload.who}}";
    let header = "version: 1, displayName: P, identity: {agent: bot}, owner: [{role: clerk}]";
    object("Process", "p", &format!("{{{header}, data: {data}, start: {start},\n{keys}}}").replace('\n', "\n  "))
}

fn steps(steps: &str) -> String {
    process(&format!("stages: [{{id: main, steps: [{steps}]}}]"))
}

/// `TASK` stands for the body of a `human` step, `PAY` for that of a skill's call, and `LEAVE` for a `complete`.
fn findings(files: &[(&str, &str)]) -> Vec<Finding> {
    let fields = "{type: object, required: [verdict],
        properties: {verdict: {type: string, enum: [ok, bad]}, note: {type: string}, score: {type: integer, maximum: 5}}}";
    let lifecycle = "{statuses: [{key: open, category: active}, {key: done, category: terminal_success}],
        transitions: [{from: open, to: [done]}], initialStatus: open}";
    let skill = "{version: '1', protocol: http, inputSchema: {type: object, properties: {mode: {enum: [fast, slow]}}},
        outputSchema: {type: object, required: [id], properties: {id: {type: string}, memo: {type: string}}}}";
    let permissions = "[tasks.write, approvals.manage, skills.invoke]";
    let base = [
        ("package.yaml", object("Package", "k", "{version: 1.0.0, displayName: K}")),
        (
            "a.yaml",
            object(
                "Agent",
                "bot",
                &format!(
                    "{{displayName: B, placement: none, identity: {{kind: service, permissions: {permissions}}}}}"
                ),
            ),
        ),
        ("r.yaml", object("Role", "clerk", "{name: Clerk}")),
        ("s.yaml", object("Skill", "pay", skill)),
        (
            "t.yaml",
            object(
                "TaskType",
                "review",
                &format!("{{displayName: R, fieldSchema: {fields}, lifecycleSchema: {lifecycle}}}"),
            ),
        ),
    ];
    let mut memory = Memory::default();
    for (path, text) in base.iter().map(|(path, text)| (*path, text.as_str())).chain(files.iter().copied()) {
        let text = text.replace("TASK", "taskType: review, assign: [{role: clerk}]");
        memory.insert(
            format!("/k/{path}"),
            text.replace("PAY", "call: {skill: pay@1}").replace("LEAVE", "complete: {outcome: done}"),
        );
    }
    let selection = Selection { working_directory: "/k".into(), paths: Vec::new(), installation: None };
    analyse(Workspace::load(&memory, &selection, &Environment::default())).all_findings().cloned().collect()
}

/// Each case is a text, which `file` makes into the file at `path`, and what `code` underlines there, joined by `|`.
/// No case has an error, and no fix may bring one.
#[track_caller]
fn expect_in(code: Code, others: &[(&str, &str)], path: &str, file: impl Fn(&str) -> String, cases: &[(&str, &str)]) {
    let run = |text: &str| findings(&[others, &[(path, text)]].concat());
    let errors = |findings: &[Finding]| -> Vec<_> {
        findings.iter().filter(|finding| finding.is_error()).map(|finding| finding.message.clone()).collect()
    };
    let mut faults = Vec::new();
    for (case, expected) in cases {
        let all = run(&file(case));
        let own: Vec<_> = all.iter().filter(|finding| finding.code == code).collect();
        let underlined: Vec<_> = own.iter().filter_map(|finding| Some(finding.span.as_ref()?.text())).collect();
        if underlined.join("|") != *expected || !errors(&all).is_empty() {
            faults.push(format!("{case}\n  gives {underlined:?}, not `{expected}`; errors: {:?}", errors(&all)));
        }
        for fix in own.iter().filter_map(|finding| finding.fix.as_ref()) {
            let after = run(&applied(&fix.edits));
            if !errors(&after).is_empty() || after.iter().filter(|finding| finding.code == code).count() >= own.len() {
                faults.push(format!("{case}\n  is not mended by {:?}: {:?}", fix.edits[0].text, errors(&after)));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[track_caller]
fn expect(code: Code, file: impl Fn(&str) -> String, cases: &[(&str, &str)]) {
    expect_in(code, &[], PROCESS, file, cases);
}
