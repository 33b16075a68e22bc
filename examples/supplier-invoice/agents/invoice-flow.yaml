# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: Agent
key: invoice-flow
spec:
  displayName: Invoice process
  identity:
    kind: service
    permissions: [tasks.read, tasks.write, approvals.manage, skills.invoke, events.read]
  placement: none
