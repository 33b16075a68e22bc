# yaml-language-server: $schema=../../../schema/test.schema.json
process: supplier-invoice
name: the transfer is tried three times, and then the budget is freed
given:
  principals: {payables-clerk: [first-clerk], controller: [the-controller]}
mocks:
  skills:
    budget.reserve@1: [{output: {reservation: R-3}}]
    budget.release@1: [{output: {}}]
    bank.transfer@1: [{error: {type: bank_unavailable, status: 503}}]
steps:
  - emit:
      observation: invoice.received
      by: mailroom
      payload: {supplier: Office Movers, number: M-77, amount: 9600, currency: EUR}
  - complete: {step: match, by: first-clerk, output: {matches: true}}
  - approve: {step: sign-off, by: the-controller, decision: approve}
  - advance: PT15M
  - expect: {status: running, stages: {payment: open}}
  - advance: PT30M
  - expect:
      outcome: unpaid
      data: {bankError: bank_unavailable}
      events: [process.compensated]
