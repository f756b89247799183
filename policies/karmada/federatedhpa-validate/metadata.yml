displayName: Karmada FederatedHPA checks
description: Checks a FederatedHPA's replica limits, target, metrics and scaling behaviour.
upstream:
  project: Karmada
  release: v1.18.2
  webhooks: [federatedhpa.karmada.io]
mutating: false
rules:
  - apiGroups: [autoscaling.karmada.io]
    apiVersions: ["*"]
    resources: [federatedhpas]
    operations: [CREATE, UPDATE]
timeoutSeconds: 3
backgroundAudit: true
