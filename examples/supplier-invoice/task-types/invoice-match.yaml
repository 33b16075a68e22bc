# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: TaskType
key: invoice-match
spec:
  displayName: Match an invoice against its order
  instructions: Compare the invoice with the purchase order and the delivery note.
  fieldSchema:
    type: object
    required: [matches]
    properties:
      matches: {type: boolean, title: The invoice matches the order}
      remark: {type: string, title: What differs}
  lifecycleSchema:
    initialStatus: open
    statuses:
      - {key: open, category: active}
      - {key: checked, category: terminal_success}
      - {key: dropped, category: terminal_cancelled}
    transitions:
      - {from: open, to: [checked, dropped]}
