process: leave
name: a long leave waits for the manager
given:
  clock: "2026-03-02T09:00:00Z"
  principals: {manager: [the-manager], personnel: [the-clerk]}
steps:
  - emit: {observation: leave.requested, payload: {employee: ada, days: 10}}
  - expect: {tasks: [{step: review, status: open}]}
