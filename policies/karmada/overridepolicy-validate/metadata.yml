displayName: Karmada override policy checks
description: Checks an override policy's selectors, target clusters and overriders.
upstream:
  project: Karmada
  release: v1.18.2
  webhooks: [overridepolicy.karmada.io, clusteroverridepolicy.karmada.io]
mutating: false
rules:
  - apiGroups: [policy.karmada.io]
    apiVersions: ["*"]
    resources: [overridepolicies, clusteroverridepolicies]
    operations: [CREATE, UPDATE]
timeoutSeconds: 3
backgroundAudit: true
