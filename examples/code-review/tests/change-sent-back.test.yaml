# yaml-language-server: $schema=../../../schema/test.schema.json
subject: taskType
taskType: code-change
name: a rejection or a conflict sends a change back, and the third failure blocks it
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
    branch.merge@1: [{error: {type: conflict, detail: report.rs has changed}}]
steps:
  - complete: {}
  - approve: {decision: rejected, by: lee, comment: Quote the commas}
  - expect: {status: {key: todo}, comments: [Quote the commas], invokeSkill: []}
  - complete: {}
  - verify: {check: review, result: passed}
  - expect: {status: {key: todo}, comments: [report.rs has changed]}
  - complete: {}
  - verify: {check: review, result: failed}
  - expect: {status: {key: stuck}}
