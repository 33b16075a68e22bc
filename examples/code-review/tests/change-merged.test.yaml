# yaml-language-server: $schema=../../../schema/test.schema.json
subject: taskType
taskType: code-change
name: a change is merged only after a maintainer approves it
given:
  task: {title: Implement CSV export, assignee: kim, status: coding}
  artifacts:
    - type: pushed-commit
      metadata:
        branch: export
        commit: 4f2a9c1
  principals: {maintainer: [lee]}
mocks:
  skills:
    branch.merge@1: [{output: {merged: true}}]
steps:
  - complete: {}
  - approve: {decision: approved, by: kim, expectRefused: not_eligible}
  - expect: {status: {key: coding}, invokeSkill: []}
  - approve: {decision: approved, by: lee}
  - expect:
      status: {key: merged}
      invokeSkill:
        - {skill: branch.merge@1, inputs: {branch: export, commit: 4f2a9c1}}
