# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: Role
key: payables-clerk
spec:
  name: Accounts payable clerk
