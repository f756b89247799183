displayName: Karmada propagation policy checks
description: Checks a propagation policy's selectors, placement, failover and immutable fields.
upstream:
  project: Karmada
  release: v1.18.2
  webhooks: [propagationpolicy.karmada.io, clusterpropagationpolicy.karmada.io]
mutating: false
rules:
  - apiGroups: [policy.karmada.io]
    apiVersions: ["*"]
    resources: [propagationpolicies, clusterpropagationpolicies]
    operations: [CREATE, UPDATE]
timeoutSeconds: 3
backgroundAudit: true
