# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: ArtifactType
key: design-note
spec:
  displayName: Design note
  mediaTypes: ["text/*"]
