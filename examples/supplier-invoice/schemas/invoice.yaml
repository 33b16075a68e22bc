type: object
required: [number, supplier, amount, currency, submittedBy]
properties:
  number: {type: string, description: The supplier's own number for the invoice}
  supplier: {type: string}
  amount: {type: number, description: The gross amount}
  currency: {type: string, description: An ISO 4217 code}
  submittedBy: {type: string, description: Who sent the invoice in}
  matches: {type: boolean, description: Whether it matches the order}
  remark: {type: string}
  matchedBy: {type: string, description: Who compared it with the order}
  approverRole: {type: string}
  decision: {type: string, enum: [approved, rejected, withdrawn]}
  transfer: {type: string, description: The bank's reference}
  bankError: {type: string}
