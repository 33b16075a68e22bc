# yaml-language-server: $schema=../../../schema/test.schema.json
subject: taskType
taskType: feature-design
name: a finished design spawns the change that implements it
given:
  task: {assignee: kim, customFields: {feature: CSV export}}
  artifacts:
    - {type: design-note, mediaType: text/markdown, content: One row for each line of the report.}
steps:
  - complete: {}
  - expect:
      status: {key: designed}
      ensureWork:
        - {type: code-change, title: Implement CSV export, assignee: kim, relation: {spawnedBy: TEST-000001}}
