# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: Agent
key: travel-flow
spec:
  displayName: Travel process
  identity: {kind: service, permissions: [tasks.read, tasks.write, approvals.manage, events.read]}
  placement: none
