displayName: OpenKruise ImagePullJob defaults
description: Fills in an ImagePullJob's completion and pull policies.
upstream:
  project: OpenKruise
  release: v1.9.0
  webhooks: [mimagepulljob-v1beta1.kb.io]
mutating: true
rules:
  - apiGroups: [apps.kruise.io]
    apiVersions: [v1alpha1, v1beta1]
    resources: [imagepulljobs]
    operations: [CREATE, UPDATE]
backgroundAudit: false
