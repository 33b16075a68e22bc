apiVersion: taimen.ai/v1
kind: Agent
key: leave-flow
spec:
  displayName: Leave process
  identity:
    kind: service
    permissions: [tasks.read, tasks.write, events.read]
  placement: none
