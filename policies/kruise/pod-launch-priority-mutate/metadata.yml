displayName: OpenKruise container launch priority
description: Makes a new pod's containers wait for those with a higher launch priority.
upstream:
  project: OpenKruise
  release: v1.9.0
  webhooks: [mpod.kb.io]
mutating: true
rules:
  - apiGroups: [""]
    apiVersions: [v1]
    resources: [pods]
    operations: [CREATE]
namespaceSelector:
  matchExpressions:
    - {key: control-plane, operator: DoesNotExist}
backgroundAudit: false
