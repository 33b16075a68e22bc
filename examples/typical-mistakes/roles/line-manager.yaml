# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: Role
key: line-manager
spec:
  name: Line manager
  descripton: Approves the trips of a team.
