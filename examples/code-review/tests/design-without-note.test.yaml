# yaml-language-server: $schema=../../../schema/test.schema.json
subject: taskType
taskType: feature-design
name: a design without its note goes back
given:
  task: {assignee: kim, status: drafting, customFields: {feature: CSV export}}
steps:
  - complete: {}
  - expect:
      status: {key: proposed}
      comments: [output.note, artifact_missing]
      ensureWork: []
