# yaml-language-server: $schema=../../../schema/test.schema.json
subject: rule
rule: feature-requested
name: a question is no work
given:
  observation:
    kind: tracker.request_opened
    data: {number: 18, title: Where are the reports, labels: [question]}
steps:
  - expect: {result: not_matched, ensureWork: []}
