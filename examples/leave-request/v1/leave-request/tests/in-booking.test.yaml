process: leave
name: a short leave goes straight to the personnel office
given:
  clock: "2026-03-04T09:00:00Z"
  principals: {manager: [the-manager], personnel: [the-clerk]}
steps:
  - emit: {observation: leave.requested, payload: {employee: ben, days: 2}}
  - expect: {tasks: [{step: book, status: open}]}
