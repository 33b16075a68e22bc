# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: TaskType
key: feature-design
spec:
  displayName: Design a feature
  instructions: Describe how the feature will work, and hand the note in as Markdown.
  fieldSchema:
    type: object
    required: [feature]
    properties:
      feature: {type: string}
  lifecycleSchema:
    statuses:
      - {key: proposed, category: active}
      - {key: drafting, category: active}
      - {key: designed, category: terminal_success}
      - {key: declined, category: terminal_cancelled}
    transitions:
      - {from: proposed, to: [drafting, designed, declined]}
      - {from: drafting, to: [proposed, designed, declined]}
    initialStatus: proposed
    claimStatus: drafting
    releaseStatus: proposed
  # The task is not done without the note, which `code-change` receives as an input.
  artifactSchema:
    outputs:
      - {key: note, type: design-note, required: true, mediaTypes: [text/markdown]}
  completionSchema:
    onComplete:
      actions:
        - ensureWork:
            type: code-change
            key: change:$.task.id
            title: Implement $.task.customFields.feature!
            assignee: $.task.assigneeId
            relation: {spawned_by: $.task.id}
