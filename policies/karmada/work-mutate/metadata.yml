displayName: Karmada Work manifests
description: Gives a Work its permanent ID, prunes its manifests and marks them as the Work's own.
upstream:
  project: Karmada
  release: v1.18.2
  webhooks: [work.karmada.io]
mutating: true
rules:
  - apiGroups: [work.karmada.io]
    apiVersions: ["*"]
    resources: [works]
    operations: [CREATE, UPDATE]
timeoutSeconds: 3
backgroundAudit: false
settings:
  stampOwnership:
    default: true
    description: Mark each manifest as managed by Karmada, with its Work's name and namespace and its template's UID.
  honorSuppressedInstruction:
    default: true
    description: Only prune the manifests of a Work whose propagation.karmada.io/instruction label is suppressed.
