# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: Skill
key: budget.reserve
spec:
  version: "1"
  description: Holds an amount in the budget.
  sideEffects: external_write
  riskLevel: low
  contract:
    inputs:
      type: object
      required: [invoice, amount]
      properties:
        invoice: {type: string}
        amount: {type: number}
    outputs:
      type: object
      required: [reservation]
      properties:
        reservation: {type: string}
    idempotency: natural
    implementation: {protocol: local, entrypoint: "finance.budget:reserve"}
