# yaml-language-server: $schema=../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: Package
key: supplier-invoice
spec:
  version: 1.0.0
  displayName: Supplier invoices
  description: >-
    An invoice is matched against its order, gets its budget reserved, is approved by somebody who
    has not handled it, and is paid through the bank.
  license: Apache-2.0
  variables:
    FINANCE_WORKSPACE_ID:
      kind: workspace
      description: The workspace that holds the cases and their tasks
