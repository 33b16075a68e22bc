process: leave
name: a reviewed leave is booked
given:
  clock: "2026-02-23T09:00:00Z"
  principals: {manager: [the-manager], personnel: [the-clerk]}
steps:
  - emit: {observation: leave.requested, payload: {employee: cleo, days: 5}}
  - complete: {step: review, by: the-manager}
  - complete: {step: book, by: the-clerk}
  - expect: {status: completed, outcome: booked}
