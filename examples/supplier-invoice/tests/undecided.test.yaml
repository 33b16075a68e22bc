# yaml-language-server: $schema=../../../schema/test.schema.json
process: supplier-invoice
name: silence for three working days declines the invoice and frees its budget
given:
  clock: "2026-03-05T11:00:00+01:00"
  principals: {payables-clerk: [first-clerk]}
mocks:
  skills:
    budget.reserve@1: [{output: {reservation: R-2}}]
    budget.release@1: [{when: "input.reservation == 'R-2'", output: {}}]
steps:
  - emit:
      observation: invoice.received
      by: mailroom
      payload: {supplier: Server Works, number: 88-201, amount: 1200, currency: USD}
  - complete: {step: match, by: first-clerk, output: {matches: true}}
  - expect:
      data: {approverRole: cfo}
      timers: [{id: sign-off, at: "2026-03-10T11:00:00+01:00"}]
  - advance: until:sign-off
  - expect: {outcome: declined, events: [process.compensated]}
