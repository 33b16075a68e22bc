//! Faults of different kinds that `check` accepts, planted in the examples.

use rayon::prelude::*;
use serde_json::Value;

use super::{explore, list, reproduce, text};
use crate::support::Scratch;

const INVOICE: &str = "processes/supplier-invoice.yaml";
const LEAVE: &str = "processes/leave.yaml";
const FAILS: &str = "instance_can_fail";
const STALLS: &str = "instance_can_stall";
const BREAKS: &str = "invariant_broken";

const REMARK: &str = "step.result.?remark.orValue('')";
const RETURNED: &str = "        - id: close-returned";
const PAYMENT: &str = "entry: stage.approval.completed";
const EXCLUDED: &str = "\"[data.submittedBy, data.matchedBy]\"";

/// A file, a text in it, and what takes its place. With an empty text the file is new.
type Edit = (&'static str, &'static str, &'static str);

/// The kind of fault, the edits, the code that must be reported, and a part of its message.
type Fault = (&'static str, &'static [Edit], &'static str, &'static str);

#[rustfmt::skip]
const FAULTS: &[Fault] = &[
    ("an optional form field is read", &[(INVOICE, REMARK, "\"'Note: ' + step.result.remark\"")], FAILS, "`match`"),
    ("an optional payload field is read", &[("schemas/observations/invoice.received.yaml", "", "{type: object, required: [supplier, number, amount], properties: {supplier: {type: string}, number: {type: string}, amount: {type: number}, currency: {type: string}}}")], FAILS, "currency"),
    ("an optional skill output goes into a compensation", &[("skills/budget.reserve.yaml", "      required: [reservation]\n", "")], FAILS, "invalid_skill_inputs"),
    ("a table has a gap at one boundary", &[(INVOICE, "\"<=2000\"", "\"<2000\""), (INVOICE, "{when: {}, then", "{when: {amount: \">25000\"}, then"), (INVOICE, "currency: EUR, amount: \"<", "amount: \"<"), (INVOICE, "currency: EUR, amount: \"(", "amount: \"(")], FAILS, "amount = 2000"),
    ("a table names a role that nobody declares", &[(INVOICE, "then: {role: controller}", "then: {role: comptroller}")], FAILS, "unknown_role"),
    ("a valid amount is more than a skill takes", &[("skills/budget.reserve.yaml", "amount: {type: number}", "amount: {type: number, maximum: 1000000}")], FAILS, "1000001"),
    ("a division by zero", &[(INVOICE, REMARK, "string(5000 / int(data.amount))")], FAILS, "zero"),
    ("an empty list is indexed", &[(INVOICE, "{decision: step.result.outcome}", "{decision: step.result.outcome, remark: \"step.result.approvedBy[0]\"}")], FAILS, "`sign-off`"),
    ("an integer is added to an untyped number", &[(INVOICE, "double(event.payload.amount)", "double(event.payload.amount + 1)")], FAILS, "`start`"),
    ("a milestone is read before it is reached", &[(INVOICE, "      displayName: Match against the order", "      milestones: [{id: large, when: data.amount > 500.0}]"), (INVOICE, PAYMENT, "entry: stage.approval.completed && (milestone.large || data.amount < 0.0)")], FAILS, "large"),
    ("an early event reads what is written later", &[(INVOICE, "\"'withdrawn by the supplier'\"", "\"'withdrawn after ' + data.matchedBy\"")], FAILS, "`freeze`"),
    ("a pause is counted in months", &[(INVOICE, "        - id: close-paid", "        - {id: settle, wait: P1M}\n        - id: close-paid")], FAILS, "invalid_duration"),
    ("an escalation cannot compute its addressee", &[(INVOICE, "onDue: reject", "escalations: [{after: due, action: notify, to: [{expr: \"'role:' + data.bankError\"}]}]")], FAILS, "internal error"),
    ("the approver is also excluded", &[(INVOICE, "[{expr: \"'role:' + data.approverRole\"}]", "[{expr: data.matchedBy}]")], FAILS, "also excluded"),
    ("an unset field is among the excluded", &[(INVOICE, EXCLUDED, "\"[data.submittedBy, data.bankError]\"")], FAILS, "none of them empty"),
    ("prefilled fields lack a required one", &[(INVOICE, "            assign: [{role: payables-clerk}]", "            assign: [{role: payables-clerk}]\n            customFields: {remark: data.supplier}")], FAILS, "custom_fields_invalid"),
    ("a caught error is read in a fork", &[(INVOICE, "{id: note-failure, set: {bankError: error.type}}", "{id: both, fork: {branches: [{id: a, do: [{id: note-failure, set: {bankError: \"'bank: ' + error.type\"}}]}, {id: b, do: [{id: other, set: {remark: \"''\"}}]}]}}")], FAILS, "`note-failure`"),
    ("a regular expression is broken on a rare path", &[(INVOICE, "\"!data.matches\"", "\"!data.matches && !data.number.matches('(TEST')\"")], FAILS, "`close-returned`"),
    ("a calendar does not exist", &[(INVOICE, "data.decision == 'rejected'", "data.decision == 'rejected' && cal.isWorkday(instance.clock, 'bonn-office')")], FAILS, "bonn-office"),
    ("a child process does not exist", &[(INVOICE, RETURNED, "        - {id: audit, when: data.amount > 90000.0, call: {process: audit}}\n        - id: close-returned")], FAILS, "not_found"),
    ("an assignment may name nobody", &[(LEAVE, "[{role: personnel}]\n            due", "[{expr: \"data.days > 20 ? '' : 'role:personnel'\"}]\n            due")], FAILS, "invalid_assignment"),
    ("a timer rests on a time that is unset", &[(LEAVE, "      days: {type", "      from: {type: string, format: date-time}\n      days: {type"), (LEAVE, "        - id: close", "        - {id: away, when: data.days >= 30, wait: {at: data.from}}\n        - id: close")], FAILS, "`away`"),
    ("an entry leaves some amounts out", &[(INVOICE, PAYMENT, "entry: stage.approval.completed && data.amount != 25000.0")], STALLS, "`data.amount` is 25000"),
    ("an exit waits for what one answer never gives", &[(INVOICE, "      displayName: Match against the order", "      exit: data.?matches.orValue(false)"), (INVOICE, "          complete: {outcome: returned}", "          set: {remark: \"'returned'\"}")], STALLS, "`matching` never closes"),
    ("a listen hears nothing that is routed", &[(LEAVE, "        - id: close", "        - {id: back, listen: {any: [{on: {observation: leave.ended}}]}}\n        - id: close")], STALLS, "no `correlate`"),
    ("a timer interrupts the only work of a stage", &[(LEAVE, "    - id: booking\n", "    - id: booking\n      exit: data.days == 0\n      timers: [{id: late, at: P9D, interrupting: true, do: [{id: note, set: {days: data.days}}]}]\n")], STALLS, "`booking` never closes"),
    ("a stage is left over when the last step goes", &[(LEAVE, "        - id: close\n          complete: {outcome: booked}", "    - id: cover\n      entry: stage.booking.completed && data.days > 10\n      steps: [{id: close, complete: {outcome: covered}}]")], STALLS, "`cover` never opens"),
    ("a rejection is let through for small sums", &[(INVOICE, "data.decision == 'rejected'", "data.decision == 'rejected' && data.amount > 50.0")], BREAKS, "matched and approved"),
    ("a paid case is closed under another outcome", &[(INVOICE, "        - id: close-paid", "        - {id: abroad, when: data.currency == 'CHF', complete: {outcome: unpaid}}\n        - id: close-paid")], BREAKS, "recorded as paid"),
];

#[test]
fn each_planted_fault_is_found_and_its_scenario_reproduces_it() {
    let miss = |&(kind, edits, code, says): &Fault| {
        let (example, package) = match edits[0].0 {
            LEAVE => ("leave-request", "leave-request/v2/leave-request"),
            _ => ("supplier-invoice", "supplier-invoice"),
        };
        let scratch = Scratch::with_example(example);
        for &(file, from, to) in edits {
            let path = format!("{package}/{file}");
            if from.is_empty() {
                scratch.write(&path, to)
            } else {
                scratch.edit(&path, from, to)
            };
        }
        let check = scratch.run(&format!("check {package}"));
        assert_eq!(check.status, 0, "{kind}: {}", check.stdout);
        let is_it = |finding: &Value| finding["code"] == code && text(&finding["message"]).contains(says);
        // Most take few inputs, and this is a debug build.
        let mut reports =
            [150, 600, 6000].into_iter().map(|budget| explore(&scratch, &format!("{package} --budget {budget}")));
        let Some(report) = reports.find(|report| list(&report["findings"]).iter().any(is_it)) else {
            return Some(kind);
        };
        let findings = list(&report["findings"]).iter();
        findings.filter(|it| !it["scenario"].is_null()).for_each(|it| reproduce(&scratch, package, it));
        None
    };
    assert_eq!(FAULTS.par_iter().filter_map(miss).collect::<Vec<_>>(), [""; 0]);
}
