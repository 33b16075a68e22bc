# yaml-language-server: $schema=../../../schema/scenario.schema.json
process: supplier-invoice
name: an operator cancels a duplicate, and its budget is freed
opening: matched
mocks:
  skills:
    budget.release@1: [{output: {}}]
steps:
  - cancel: {by: the-operator, reason: entered twice}
  - expect:
      status: cancelled
      approvals: {sign-off: []}
      calls:
        - {skill: budget.release@1, inputs: {reservation: R-5}, times: 1}
        - {skill: bank.transfer@1, times: 0}
      eventsInOrder: [process.compensated, process.cancelled]
  - resume: {expectRefused: invalid_process_instance_state}
