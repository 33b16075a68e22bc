apiVersion: taimen.ai/v1
kind: TaskType
key: leave-task
spec:
  displayName: Handle a request for leave
  lifecycleSchema:
    initialStatus: open
    statuses:
      - {key: open, category: active}
      - {key: done, category: terminal_success}
      - {key: dropped, category: terminal_cancelled}
    transitions:
      - {from: open, to: [done, dropped]}
