# yaml-language-server: $schema=../../../schema/invariants.schema.json
format: package-sdk.invariants/v1
invariants:
  - process: supplier-invoice
    name: Paid implies matched and approved
    always: "!has(data.transfer) || (data.matches && data.decision == 'approved')"
  - process: supplier-invoice
    name: Money that has left is recorded as paid
    always: "!has(data.transfer) || outcome == 'paid'"
