# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: Role
key: maintainer
spec:
  name: Maintainer
  description: Reviews changes, and so allows their merge.
