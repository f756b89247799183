displayName: Karmada FederatedHPA defaults
description: Fills in a FederatedHPA's minimum, metric and scaling behaviour.
upstream:
  project: Karmada
  release: v1.18.2
  webhooks: [autoscaling.karmada.io]
mutating: true
rules:
  - apiGroups: [autoscaling.karmada.io]
    apiVersions: ["*"]
    resources: [federatedhpas]
    operations: [CREATE, UPDATE]
timeoutSeconds: 3
backgroundAudit: false
