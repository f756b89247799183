displayName: OpenKruise NodeImage checks
description: Checks the number of a NodeImage's images, and that their tags are distinct and complete.
upstream:
  project: OpenKruise
  release: v1.9.0
  webhooks: [vnodeimage.kb.io]
mutating: false
rules:
  - apiGroups: [apps.kruise.io]
    apiVersions: [v1alpha1, v1beta1]
    resources: [nodeimages]
    operations: [CREATE, UPDATE]
backgroundAudit: true
featureGates:
  KruiseDaemon:
    default: true
    description: Says that kruise-daemon runs on the nodes. Without it, every NodeImage is denied.
