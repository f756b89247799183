displayName: OpenKruise ImageListPullJob defaults
description: Fills in an ImageListPullJob's completion and pull policies.
upstream:
  project: OpenKruise
  release: v1.9.0
  webhooks: [mimagelistpulljob-v1beta1.kb.io]
mutating: true
rules:
  - apiGroups: [apps.kruise.io]
    apiVersions: [v1alpha1, v1beta1]
    resources: [imagelistpulljobs]
    operations: [CREATE, UPDATE]
backgroundAudit: false
