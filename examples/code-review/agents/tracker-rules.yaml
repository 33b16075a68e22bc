# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: Agent
key: tracker-rules
spec:
  displayName: Tracker rules
  description: The identity in whose name feature requests are filed.
  identity:
    kind: service
    permissions: [events.read, tasks.read, tasks.write]
  placement: none
