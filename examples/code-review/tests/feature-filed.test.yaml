# yaml-language-server: $schema=../../../schema/test.schema.json
subject: rule
rule: feature-requested
name: a feature request is filed for design
given:
  observation:
    kind: tracker.request_opened
    data: {number: 17, title: CSV export, labels: [feature, reports]}
steps:
  - expect:
      result: matched
      ensureWork:
        - {type: feature-design, assignee: "role:maintainer", customFields: {feature: CSV export}}
