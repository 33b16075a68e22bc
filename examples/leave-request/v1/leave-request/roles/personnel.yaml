apiVersion: taimen.ai/v1
kind: Role
key: personnel
spec:
  name: Personnel office
