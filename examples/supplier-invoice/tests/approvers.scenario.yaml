# yaml-language-server: $schema=../../../schema/scenario.schema.json
process: supplier-invoice
name: <amount> <currency> goes to the <role>
opening: matched
examples:
  - {amount: 2000, role: payables-clerk}
  - {amount: 2000.01, role: controller}
  - {amount: 25000, role: controller}
  - {amount: 25000.01, role: cfo}
  - {amount: 15, currency: USD, role: cfo}
steps:
  - expect:
      approvals: {sign-off: ["role:<role>"]}
