displayName: Karmada MultiClusterService IDs
description: Gives a MultiClusterService its permanent ID.
upstream:
  project: Karmada
  release: v1.18.2
  webhooks: [multiclusterservice.karmada.io]
mutating: true
rules:
  - apiGroups: [networking.karmada.io]
    apiVersions: ["*"]
    resources: [multiclusterservices]
    operations: [CREATE, UPDATE]
timeoutSeconds: 3
backgroundAudit: false
