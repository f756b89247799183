displayName: Koordinator ElasticQuota tree
description: Checks an ElasticQuota's amounts and its place in the quota tree, and guards its deletion.
upstream:
  project: Koordinator
  release: v1.8.0
  webhooks: [velasticquota.koordinator.sh]
mutating: false
rules:
  - apiGroups: [scheduling.sigs.k8s.io]
    apiVersions: [v1alpha1]
    resources: [elasticquotas]
    operations: [CREATE, UPDATE, DELETE]
backgroundAudit: true
reads:
  - apiVersion: scheduling.sigs.k8s.io/v1alpha1
    kind: ElasticQuota
    resource: elasticquotas
    fields: [spec.min, spec.max]
  - apiVersion: v1
    kind: Pod
    resource: pods
    fields: [metadata]
featureGates:
  ElasticQuotaEnableUpdateResourceKey:
    default: false
    description: Let a child's max have only some of the resources of its parent's.
  ElasticQuotaGuaranteeUsage:
    default: false
    description: Deny a min that the quota's tree cannot guarantee.
