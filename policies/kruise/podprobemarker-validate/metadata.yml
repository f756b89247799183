displayName: OpenKruise PodProbeMarker checks
description: Checks a PodProbeMarker's selector, probes and marker policies.
upstream:
  project: OpenKruise
  release: v1.9.0
  webhooks: [vpodprobemarker.kb.io]
mutating: false
rules:
  - apiGroups: [apps.kruise.io]
    apiVersions: [v1alpha1]
    resources: [podprobemarkers]
    operations: [CREATE, UPDATE]
backgroundAudit: true
featureGates:
  KruiseDaemon:
    default: true
    description: Says that kruise-daemon runs on the nodes. Without it, every PodProbeMarker is denied.
  PodProbeMarkerGate:
    default: true
    description: Allows PodProbeMarkers. Without it, every one is denied.
