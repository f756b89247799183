displayName: OpenKruise enhanced liveness probes
description: Moves the liveness probes of a new pod that asks for it into an annotation.
upstream:
  project: OpenKruise
  release: v1.9.0
  webhooks: [mpod.kb.io]
mutating: true
rules:
  - apiGroups: [""]
    apiVersions: [v1]
    resources: [pods]
    operations: [CREATE]
namespaceSelector:
  matchExpressions:
    - {key: control-plane, operator: DoesNotExist}
backgroundAudit: false
featureGates:
  EnhancedLivenessProbe:
    default: true
    upstreamDefault: false
    description: Moves the probes. Without it, nothing is changed.
