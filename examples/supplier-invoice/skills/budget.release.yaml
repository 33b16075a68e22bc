# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: Skill
key: budget.release
spec:
  version: "1"
  description: Gives a reserved amount back.
  sideEffects: external_write
  riskLevel: low
  contract:
    inputs:
      type: object
      required: [reservation]
      properties:
        reservation: {type: string}
    outputs: {type: object}
    idempotency: natural
    implementation: {protocol: local, entrypoint: "finance.budget:release"}
