# yaml-language-server: $schema=../../../schema/scenario.schema.json
process: supplier-invoice
name: a matched invoice has its amount reserved
values: {amount: 9600, currency: EUR}
given:
  principals: {payables-clerk: [first-clerk]}
mocks:
  skills:
    budget.reserve@1: [{output: {reservation: R-5}}]
steps:
  - emit:
      observation: invoice.received
      by: mailroom
      payload: {supplier: Office Movers, number: M-80, amount: <amount>, currency: <currency>}
  - complete: {step: match, by: first-clerk, output: {matches: true}}
  - expect:
      calls: [{skill: budget.reserve@1, inputs: {amount: <amount>}, times: 1}]
