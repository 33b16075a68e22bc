apiVersion: taimen.ai/v1
kind: Process
key: leave
spec:
  version: 1
  displayName: Request leave
  identity: {agent: leave-flow}
  owner: [{role: personnel}]
  data:
    type: object
    properties:
      days: {type: integer, minimum: 1}

  start:
    on: {observation: leave.requested}
    key: string(event.payload.employee)
    set:
      days: int(event.payload.days)

  stages:
    - id: decision
      steps:
        - id: review
          when: data.days > 2
          human:
            taskType: leave-task
            assign: [{role: manager}]
            due: P5D

    - id: booking
      entry: stage.decision.completed
      steps:
        - id: book
          human:
            taskType: leave-task
            assign: [{role: personnel}]
            due: P3D
        - id: close
          complete: {outcome: booked}
