# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: ArtifactType
key: pushed-commit
spec:
  displayName: Pushed commit
  metadataSchema:
    type: object
    required: [branch, commit]
    properties:
      branch: {type: string}
      commit: {type: string, pattern: "^[0-9a-f]{7,40}$"}
