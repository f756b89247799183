displayName: Karmada MultiClusterIngress checks
description: Checks a MultiClusterIngress's hosts, paths, backends, TLS entries and load-balancer status.
upstream:
  project: Karmada
  release: v1.18.2
  webhooks: [multiclusteringress.karmada.io]
mutating: false
rules:
  - apiGroups: [networking.karmada.io]
    apiVersions: ["*"]
    resources: [multiclusteringresses]
    operations: [CREATE, UPDATE]
timeoutSeconds: 3
backgroundAudit: true
