displayName: Karmada MultiClusterService checks
description: Checks a MultiClusterService's name, ports, type, clusters and load-balancer status.
upstream:
  project: Karmada
  release: v1.18.2
  webhooks: [multiclusterservice.karmada.io]
mutating: false
rules:
  - apiGroups: [networking.karmada.io]
    apiVersions: ["*"]
    resources: [multiclusterservices]
    operations: [CREATE, UPDATE]
timeoutSeconds: 3
backgroundAudit: true
