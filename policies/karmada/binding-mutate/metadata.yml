displayName: Karmada binding IDs
description: Gives a new ResourceBinding or ClusterResourceBinding its permanent ID.
upstream:
  project: Karmada
  release: v1.18.2
  webhooks: [resourcebinding.karmada.io, clusterresourcebinding.karmada.io]
mutating: true
rules:
  - apiGroups: [work.karmada.io]
    apiVersions: ["*"]
    resources: [resourcebindings, clusterresourcebindings]
    operations: [CREATE]
timeoutSeconds: 3
backgroundAudit: false
