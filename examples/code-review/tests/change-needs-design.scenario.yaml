# yaml-language-server: $schema=../../../schema/scenario.schema.json
subject: taskType
taskType: code-change
name: a change cannot be taken before its design note exists
given:
  task: {assignee: kim}
  tasks:
    design: {type: feature-design, customFields: {feature: CSV export}}
steps:
  - relate: {spawnedBy: design}
  - claim: {expectRefused: input_missing}
  - submit:
      task: design
      artifact: {key: note, type: design-note, mediaType: text/markdown, content: One row for each line.}
  - claim: {}
  - expect: {status: {key: coding}, claimedBy: kim, inputs: {design: [note]}}
