# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: WorkRule
key: feature-requested
spec:
  description: A request with the label `feature` is filed for design, once.
  identity: {agent: tracker-rules}
  trigger: {kind: observation, type: tracker.request_opened}
  condition: {in: [feature, {var: payload.data.labels}]}
  action:
    kind: ensure_work
    taskType: feature-design
    dedupKeyTemplate: "request:{{payload.data.number}}"
    fields:
      title: "Design {{payload.data.title}}"
      assignee: "role:maintainer"
      customFields:
        feature: "{{payload.data.title}}"
