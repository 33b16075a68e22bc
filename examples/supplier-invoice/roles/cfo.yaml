# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: Role
key: cfo
spec:
  name: Chief financial officer
