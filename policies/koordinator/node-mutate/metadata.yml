displayName: Koordinator node amplification
description: Multiplies a node's allocatable cpu and memory by its amplification ratios, and keeps the raw amounts.
upstream:
  project: Koordinator
  release: v1.8.0
  webhooks: [mnode-status.koordinator.sh]
mutating: true
rules:
  - apiGroups: [""]
    apiVersions: [v1]
    resources: [nodes/status]
    operations: [CREATE, UPDATE]
failurePolicy: Ignore
backgroundAudit: false
