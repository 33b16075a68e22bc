//! Scenarios that pass. `§` stands for the package's key.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{Lot, Work, prose};

/// Every fourth is declined somewhere in its second half, and the others run to the end.
pub fn scenario(number: usize, lots: &[Lot], rng: &mut Rng) -> String {
    let approvals = lots.iter().filter(|lot| matches!(lot.work, Work::Approve) && lot.number >= lots.len() / 2);
    let declined = rng.choice(approvals.map(|lot| lot.number).collect::<Vec<_>>()).filter(|_| number % 4 == 3);
    let lots = &lots[..declined.map_or(lots.len(), |last| last + 1)];
    let skills: BTreeSet<_> =
        lots.iter().filter(|lot| matches!(lot.work, Work::Assess)).map(|lot| lot.object).collect();
    let mock =
        |n| format!("    §.assess{n}@1: [{{output: {{price: {}, risks: [{}]}}}}]\n", rng.u32(10..900), prose(2, rng));
    let mocks: String = skills.into_iter().map(mock).collect();
    let mut text = format!(
        "process: §-tender
name: закупка {number}, {}
given:
  principals: {{§-buyer: [the-buyer], §-head: [the-head]}}
{}{mocks}steps:
  - emit: {{observation: tender.opened, payload: {{id: T-{number}, title: Бумага, budget: {}}}}}
",
        prose(4, rng),
        if mocks.is_empty() { "" } else { "mocks:\n  skills:\n" },
        rng.u32(300_000..900_000)
    );
    for Lot { number: n, work, .. } in lots {
        let (price, words) = (rng.u32(10..900), prose(3, rng));
        text += &match work {
            Work::Assess => continue,
            Work::Quote => format!(
                "  - expect: {{tasks: [{{step: quote-{n}, status: open}}]}}
  - complete: {{step: quote-{n}, by: the-buyer, output: {{price: {price}, note: {words}}}}}
"
            ),
            Work::Approve => {
                let decision = if declined == Some(*n) { "reject" } else { "approve" };
                format!("  - approve: {{step: approve-{n}, by: the-head, decision: {decision}}}\n")
            }
            Work::Deliver => format!(
                "  - emit: {{observation: tender.delivered, payload: {{id: T-{number}, lot: {n}, price: {price}, act: {words}}}}}\n"
            ),
        };
    }
    text + &format!("  - expect: {{outcome: {}}}\n", if declined.is_some() { "declined" } else { "completed" })
}
