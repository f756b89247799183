displayName: OpenKruise ImageListPullJob checks
description: Checks an ImageListPullJob's images, selectors and completion policy.
upstream:
  project: OpenKruise
  release: v1.9.0
  webhooks: [vimagelistpulljob-v1beta1.kb.io]
mutating: false
rules:
  - apiGroups: [apps.kruise.io]
    apiVersions: [v1alpha1, v1beta1]
    resources: [imagelistpulljobs]
    operations: [CREATE, UPDATE]
backgroundAudit: true
featureGates:
  KruiseDaemon:
    default: true
    description: Says that kruise-daemon runs on the nodes. Without it, every ImageListPullJob is denied.
  ImagePullJobGate:
    default: true
    upstreamDefault: false
    description: Allows image pull jobs. Without it, every ImageListPullJob is denied.
