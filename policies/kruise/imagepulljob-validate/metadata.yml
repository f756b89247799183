displayName: OpenKruise ImagePullJob checks
description: Checks an ImagePullJob's image, selectors, parallelism and deadlines.
upstream:
  project: OpenKruise
  release: v1.9.0
  webhooks: [vimagepulljob-v1beta1.kb.io]
mutating: false
rules:
  - apiGroups: [apps.kruise.io]
    apiVersions: [v1alpha1, v1beta1]
    resources: [imagepulljobs]
    operations: [CREATE, UPDATE]
backgroundAudit: true
featureGates:
  KruiseDaemon:
    default: true
    description: Says that kruise-daemon runs on the nodes. Without it, every ImagePullJob is denied.
  ImagePullJobGate:
    default: true
    upstreamDefault: false
    description: Allows image pull jobs. Without it, every ImagePullJob is denied.
