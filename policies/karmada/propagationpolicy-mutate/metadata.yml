displayName: Karmada propagation policy defaults
description: Fills in a propagation policy's defaults, and gives a new one its permanent ID and finalizer.
upstream:
  project: Karmada
  release: v1.18.2
  webhooks: [propagationpolicy.karmada.io, clusterpropagationpolicy.karmada.io]
mutating: true
rules:
  - apiGroups: [policy.karmada.io]
    apiVersions: ["*"]
    resources: [propagationpolicies, clusterpropagationpolicies]
    operations: [CREATE, UPDATE]
timeoutSeconds: 3
backgroundAudit: false
