displayName: Karmada override policy defaults
description: Gives an OverridePolicy's resource selectors the policy's own namespace where they name none.
upstream:
  project: Karmada
  release: v1.18.2
  webhooks: [overridepolicy.karmada.io]
mutating: true
rules:
  - apiGroups: [policy.karmada.io]
    apiVersions: ["*"]
    resources: [overridepolicies]
    operations: [CREATE, UPDATE]
timeoutSeconds: 3
backgroundAudit: false
