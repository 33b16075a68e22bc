# yaml-language-server: $schema=../../../schema/test.schema.json
process: supplier-invoice
name: a supplier withdraws an invoice that waits for approval
given:
  principals: {payables-clerk: [first-clerk]}
mocks:
  skills:
    budget.reserve@1: [{output: {reservation: R-4}}]
    budget.release@1: [{output: {}}]
steps:
  - emit:
      observation: invoice.received
      by: mailroom
      payload: {supplier: Office Movers, number: M-78, amount: 31000, currency: EUR}
  - complete: {step: match, by: first-clerk, output: {matches: true}}
  - emit:
      observation: invoice.withdrawn
      payload: {supplier: Office Movers, number: M-78}
  - expect:
      outcome: withdrawn
      stages: {payment: skipped}
      events: [process.suspended, process.compensated]
