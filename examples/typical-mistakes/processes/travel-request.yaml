# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: Process
key: travel-request
spec:
  version: 1
  displayName: Approve a trip
  identity: {agent: travel-flwo}
  owner: [{role: line-manager}]
  data:
    type: object
    properties:
      city: {type: string}
      cost: {type: number}
      nights: {type: integer}
      class: {type: string}
      booked: {type: boolean}
  start:
    on: {observation: trip.requested}
    key: event.payload.id
    set:
      city: event.payload.city
      cost: event.payload.cost
      nihgts: event.payload.nights
  decisions:
    - id: cabin
      hitPolicy: first
      inputs: [{id: cost, expr: data.cost}]
      outputs: [{id: class, type: string}]
      rules:
        - {when: {cost: "<=500"}, then: {class: economy}}
        - {when: {cost: ">=501"}, then: {class: premium}}
        - {when: {cost: ">2000"}, then: {class: business}}
  stages:
    - id: review
      steps:
        - id: pick-cabin
          decide: {table: cabin}
          output: {as: {class: step.result.class}}
        - id: confirm
          when: data.cost > 300
          human:
            taskType: task
            title: >-
              'Confirm the trip to '
              + data.ctiy
            assign: [{role: line-manager}]
            due: {workdays: 2}
    - id: booking
      entry: stage.review.completed
      exit: data.booked
      steps:
        - {id: done, complete: {outcome: booked}}
        - {id: remind, wait: P1D}
