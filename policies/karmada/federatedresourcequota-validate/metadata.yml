displayName: Karmada FederatedResourceQuota checks
description: Checks a FederatedResourceQuota's names and amounts, and that it assigns no more than it has.
upstream:
  project: Karmada
  release: v1.18.2
  webhooks: [federatedresourcequota.karmada.io]
mutating: false
rules:
  - apiGroups: [policy.karmada.io]
    apiVersions: ["*"]
    resources: [federatedresourcequotas]
    operations: [CREATE, UPDATE]
timeoutSeconds: 3
backgroundAudit: true
