# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: Skill
key: bank.transfer
spec:
  version: "1"
  description: Orders a bank transfer.
  sideEffects: external_write
  riskLevel: high
  contract:
    inputs:
      type: object
      required: [payee, amount, currency, purpose]
      properties:
        payee: {type: string}
        amount: {type: number}
        currency: {type: string}
        purpose: {type: string}
    outputs:
      type: object
      required: [transfer]
      properties:
        transfer: {type: string}
    idempotency: required
    implementation: {protocol: local, entrypoint: "finance.bank:transfer"}
