//! The two dialects, openings and tables.

use super::Documented;

fn names(rentals: &Documented, more: &str) -> Vec<String> {
    rentals.results(more).iter().map(|result| result["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn an_extended_key_in_a_plain_file_asks_for_a_new_name() {
    let rentals = Documented::rentals();
    for (more, step) in [
        ("opening: booked,", "advance: P1D"),
        ("", "cancel: {}"),
        ("", "complete: {step: prepare, instance: A-1}"),
        ("", "expect: {absent: {}}"),
        ("", "expect: {events: [{type: process.started}]}"),
    ] {
        rentals
            .scratch
            .write("rentals/tests/a.test.yaml", format!("{{process: rental, name: a, {more} steps: [{{{step}}}]}}"));
        let errors = rentals.errors();
        assert!(errors.len() == 1 && errors[0].contains("rename the file to `*.scenario.yaml`"), "{errors:?}");
    }
}

#[test]
fn each_row_is_a_result_that_can_be_chosen() {
    let rentals = Documented::rentals();
    let rows = ["999.5", "1000"].map(|deposit| format!("a deposit of {deposit} is signed by the right people"));
    assert_eq!(names(&rentals, "--test deposits"), rows);
    let named = |name, more: &str| {
        rentals.changed("deposits", "a deposit of <deposit> is signed by the right people", name, |it| names(it, more))
    };
    assert_eq!(named("<deposit>", "--test 1000"), ["1000"]);
    assert_eq!(named("<<deposit>", "--test deposits"), ["<deposit> (example 1)", "<deposit> (example 2)"]);
}

#[test]
fn a_quoted_placeholder_gives_a_text_and_a_row_fails_alone() {
    let changes = [
        ["deposits", "{deposit: <deposit>}", "{deposit: '<deposit>'}", "has another value"],
        ["deposits", "signers: []", "signers: [max]", "waits for other approvers"],
    ];
    let rentals = Documented::rentals();
    rentals.assert_each(Documented::failures, &changes);
    assert_eq!(rentals.changed("deposits", "signers: []", "signers: [max]", Documented::failures).len(), 1);
}

#[test]
fn a_row_may_hold_a_variable() {
    let rentals = Documented::rentals();
    rentals.scratch.manifest("rentals", "variables: {LIMIT: {kind: integer, description: A, default: '1000'}}");
    rentals.scratch.edit(
        "rentals/processes/rental.yaml",
        "when: data.deposit >= 1000.0\n",
        "when: data.deposit >= ${LIMIT}.0\n",
    );
    rentals.scratch.edit(
        &rentals.path("deposits"),
        "{deposit: 1000, signers: [\"role:manager\", \"role:insurer\"]}",
        "deposit: ${LIMIT}\n    signers: [\"role:manager\", \"role:insurer\"]",
    );
    assert_eq!(rentals.failures(), [""; 0]);
}

#[test]
fn the_nearest_opening_is_taken_and_one_without_steps_does_not_run() {
    let rentals = Documented::rentals();
    rentals.write("near/booked", "{process: rental, name: set-up, given: {data: {deposit: 7}}, steps: []}");
    rentals.write("near/middle", "{process: rental, name: middle, opening: booked, steps: [{suspend: {}}]}");
    let last = "{process: rental, name: last, opening: near/middle, steps: [{expect: {status: suspended, data: {deposit: 7}}}]}";
    rentals.scratch.write("rentals/tests/last.scenario.yml", last);
    assert_eq!(rentals.failures(), [""; 0]);
    let names = names(&rentals, "");
    assert!(names.contains(&"last".to_owned()) && !names.contains(&"set-up".to_owned()), "{names:?}");
}

#[test]
fn one_slip_is_one_error_where_it_is_written() {
    let changes = [
        ["late", "opening: booked", "opening: boked", "late.scenario.yaml: boked: there is no other"],
        ["late", "opening: booked", "opening: deposits", "has a table of its own"],
        ["late", "process: rental", "process: screening", "tests something else"],
        ["late", "{deposit: 5000}", "{depost: 5000}", "did you mean `deposit`?"],
        ["late", "PT30M", "<delay>", "late.scenario.yaml: <delay>: `<delay>` has no value"],
        ["booked", "payload:", "paylod:", "booked.scenario.yaml: paylod:"],
        ["booked", "deposit.hold@1", "deposit.hodl@1", "booked.scenario.yaml: deposit.hodl@1:"],
        ["booked", "steps:", "steps: [", "booked.scenario.yaml"],
        ["deposits", "<signers>", "<singers>", "<singers>: `<singers>` has no value; did you mean `signers`?"],
        ["deposits", ", signers: []", "", "this example gives no value for `<signers>`"],
        ["deposits", "signers: []", "signers: nobody", "deposits.scenario.yaml: nobody: `sign` must be a list"],
        ["deposits", "of <deposit>", "of <signers>", "its value is a list or a mapping"],
        ["deposits", "step: prepare", "step: prepair", "did you mean `prepare`?"],
    ];
    let only = |rentals: &Documented| {
        let errors = rentals.errors();
        assert!(errors.len() < 2, "{errors:?}");
        errors
    };
    Documented::rentals().assert_each(only, &changes);
}

#[test]
fn openings_that_lead_nowhere_are_errors() {
    let rentals = Documented::rentals();
    let errors = rentals.changed("booked", "values:", "opening: late\nvalues:", Documented::errors);
    assert!(!errors.is_empty() && errors.iter().all(|error| error.contains("leads back")), "{errors:?}");
    rentals.write("idle", "{process: rental, name: a, steps: []}");
    assert!(rentals.errors()[0].contains("has no steps"));
}

#[test]
fn a_table_cannot_multiply_a_file_without_limit() {
    let rentals = Documented::rentals();
    let (value, uses) = ("0, ".repeat(2000), "<many>, ".repeat(2000));
    let steps = format!("[{{emit: {{observation: a, payload: {{all: [{uses}]}}}}}}]");
    rentals.write("large", &format!("process: rental\nname: a\nvalues: {{many: [{value}]}}\nsteps: {steps}"));
    let errors = rentals.errors();
    assert!(errors.len() == 1 && errors[0].contains("too large"), "{errors:?}");
}
