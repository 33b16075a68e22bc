# yaml-language-server: $schema=../../../schema/test.schema.json
process: supplier-invoice
name: a match that runs over Easter is escalated, and the invoice returned
given:
  # The Thursday before Good Friday: three working hours are left in the week.
  clock: "2026-04-02T15:00:00+02:00"
  principals: {payables-clerk: [first-clerk], controller: [the-controller, the-deputy]}
steps:
  - emit:
      observation: invoice.received
      by: mailroom
      payload: {supplier: Paper Mill, number: 2026-131, amount: 310, currency: EUR}
  - expect:
      tasks: [{step: match, due: "2026-04-07T15:00:00+02:00"}]
      sla: {match: ok, process: ok}
  - advance: until:match
  - expect: {sla: {match: warning}, events: [process.sla_warning]}
  - advance: until:match
  - expect: {sla: {match: breached}, events: [process.sla_breached, process.escalated]}
  - advance: P1D
  - expect:
      tasks: [{step: match, status: open, assignee: "role:controller"}]
  - complete: {step: match, by: the-controller, output: {matches: false, remark: Billed twice}}
  - expect:
      outcome: returned
      stages: {approval: skipped}
      data: {remark: Billed twice}
