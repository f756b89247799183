displayName: OpenKruise NodeImage defaults
description: Fills in the defaults of a NodeImage's tags, and sorts them.
upstream:
  project: OpenKruise
  release: v1.9.0
  webhooks: [mnodeimage.kb.io]
mutating: true
rules:
  - apiGroups: [apps.kruise.io]
    apiVersions: [v1alpha1, v1beta1]
    resources: [nodeimages]
    operations: [CREATE, UPDATE]
backgroundAudit: false
