displayName: Karmada ClusterTaintPolicy checks
description: Denies repeated taints in a ClusterTaintPolicy and, unless they are allowed, NoExecute taints.
upstream:
  project: Karmada
  release: v1.18.2
  webhooks: [clustertaintpolicy.karmada.io]
mutating: false
rules:
  - apiGroups: [policy.karmada.io]
    apiVersions: ["*"]
    resources: [clustertaintpolicies]
    operations: [CREATE, UPDATE]
timeoutSeconds: 3
backgroundAudit: true
settings:
  allowNoExecuteTaintPolicy:
    default: false
    description: Admit taints with the effect NoExecute, which evict workloads from a cluster.
