displayName: Koordinator ElasticQuota defaults
description: Fills in a new ElasticQuota's parent, tree and shared weight.
upstream:
  project: Koordinator
  release: v1.8.0
  webhooks: [melasticquota.koordinator.sh]
mutating: true
rules:
  - apiGroups: [scheduling.sigs.k8s.io]
    apiVersions: [v1alpha1]
    resources: [elasticquotas]
    operations: [CREATE]
backgroundAudit: false
reads:
  - apiVersion: scheduling.sigs.k8s.io/v1alpha1
    kind: ElasticQuota
    resource: elasticquotas
    fields: [metadata]
