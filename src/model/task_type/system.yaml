displayName: Task
lifecycleSchema:
  statuses:
    - {key: backlog, displayName: Backlog, category: backlog}
    - {key: todo, displayName: To do, category: active}
    - {key: in_progress, displayName: In progress, category: active}
    - {key: blocked, displayName: Blocked, category: blocked}
    - {key: done, displayName: Done, category: terminal_success}
    - {key: cancelled, displayName: Cancelled, category: terminal_cancelled}
  transitions:
    - {from: backlog, to: [todo, in_progress, blocked, done, cancelled]}
    - {from: todo, to: [backlog, in_progress, blocked, done, cancelled]}
    - {from: in_progress, to: [backlog, todo, blocked, done, cancelled]}
    - {from: blocked, to: [backlog, todo, in_progress, done, cancelled]}
  initialStatus: todo
  claimStatus: in_progress
  releaseStatus: todo
  completionStatus: done
