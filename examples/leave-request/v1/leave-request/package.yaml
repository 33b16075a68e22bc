apiVersion: taimen.ai/v1
kind: Package
key: leave-request
spec:
  version: 1.0.0
  displayName: Leave requests
  description: A manager reviews a request for leave, and the personnel office books it.
  license: Apache-2.0
