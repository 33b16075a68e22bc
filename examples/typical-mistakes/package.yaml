# yaml-language-server: $schema=../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: Package
key: typical-mistakes
spec:
  version: 0.1.0
  displayName: Typical mistakes
  description: A travel request with one slip after another, to show what `package-sdk check` says.
