displayName: Karmada deletion protection
description: Denies the deletion of any object that is labelled as protected.
upstream:
  project: Karmada
  release: v1.18.2
  webhooks: [resourcedeletionprotection.karmada.io]
mutating: false
rules:
  - apiGroups: ["*"]
    apiVersions: ["*"]
    resources: ["*"]
    operations: [DELETE]
# Without this, an outage would block every deletion.
objectSelector:
  matchExpressions:
    - {key: resourcetemplate.karmada.io/deletion-protected, operator: Exists}
timeoutSeconds: 3
backgroundAudit: false
