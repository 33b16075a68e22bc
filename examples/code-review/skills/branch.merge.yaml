# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: Skill
key: branch.merge
spec:
  version: "1"
  description: Merges a reviewed commit into the main branch.
  sideEffects: external_write
  riskLevel: medium
  contract:
    inputs:
      type: object
      required: [branch, commit, message]
      properties:
        branch: {type: string}
        commit: {type: string}
        message: {type: string, maxLength: 120}
    outputs:
      type: object
      required: [merged]
      properties:
        merged: {type: boolean}
    idempotency: natural
    implementation: {protocol: local, entrypoint: "code_review.skills:merge"}
