//! The packages under `examples/` do what the README says of them.

use crate::support::Scratch;

#[test]
fn the_supplier_invoice_is_clean_and_fully_covered() {
    let scratch = Scratch::with_example("supplier-invoice");
    assert_eq!(scratch.run("check supplier-invoice --deny-warnings").status, 0);
    let run = scratch.run("test supplier-invoice");
    assert!(run.status == 0 && !run.stdout.contains("missing") && !run.stdout.contains("warning"), "{}", run.stdout);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn each_typical_mistake_is_shown_at_its_place() {
    let scratch = Scratch::with_example("typical-mistakes");
    let run = scratch.run("check typical-mistakes");
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.stdout);
    assert!(scratch.run("test typical-mistakes").stdout.ends_with("errors kept scenarios from running\n"));
}

#[test]
fn the_code_review_is_clean_and_fully_covered() {
    let scratch = Scratch::with_example("code-review");
    assert_eq!(scratch.run("check code-review --deny-warnings").status, 0);
    let run = scratch.run("test code-review");
    assert!(run.status == 0 && !run.stdout.contains("missing") && !run.stdout.contains("warning"), "{}", run.stdout);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn an_unmet_expectation_on_a_task_shows_what_went_wrong_before() {
    let scratch = Scratch::with_example("code-review");
    scratch.edit("code-review/tests/change-merged.test.yaml", "merged: true", "merged: false");
    scratch.edit("code-review/tests/change-merged.test.yaml", "{branch: export, commit: 4f2a9c1}", "{branch: main}");
    let run = scratch.run("test code-review --test change-merged");
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.stdout);
}
