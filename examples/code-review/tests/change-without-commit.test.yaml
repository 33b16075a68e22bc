# yaml-language-server: $schema=../../../schema/test.schema.json
subject: taskType
taskType: code-change
name: a task that needed no commit skips both criteria
given:
  task: {assignee: kim, status: coding}
steps:
  - complete: {}
  - expect: {status: {category: terminal_success}, invokeSkill: []}
