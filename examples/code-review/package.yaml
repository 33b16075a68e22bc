# yaml-language-server: $schema=../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: Package
key: code-review
spec:
  version: 1.0.0
  displayName: Code review
  description: A feature request becomes a design, and the design a change that is reviewed and then merged.
