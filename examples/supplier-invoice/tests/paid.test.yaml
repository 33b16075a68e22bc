# yaml-language-server: $schema=../../../schema/test.schema.json
process: supplier-invoice
name: a small invoice is paid, but not on the word of the clerk who matched it
given:
  clock: "2026-03-02T10:00:00+01:00"
  principals: {payables-clerk: [first-clerk, second-clerk]}
mocks:
  skills:
    budget.reserve@1: [{output: {reservation: R-1}}]
    bank.transfer@1: [{output: {transfer: T-1}}]
steps:
  - emit:
      observation: invoice.received
      by: mailroom
      payload: {supplier: Paper Mill, number: 2026-114, amount: 840.5, currency: EUR}
  - expect:
      stages: {matching: open, approval: not_started}
      tasks: [{step: match, assignee: "role:payables-clerk", due: "2026-03-03T10:00:00+01:00"}]
  - complete: {step: match, by: first-clerk, output: {matches: true}}
  - approve: {step: sign-off, by: first-clerk, decision: approve, expectRefused: separation_of_duties_violation}
  - approve: {step: sign-off, by: second-clerk, decision: approve}
  - expect:
      status: completed
      outcome: paid
      data: {approverRole: payables-clerk, transfer: T-1}
