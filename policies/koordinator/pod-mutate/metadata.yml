displayName: Koordinator pod colocation
description: Applies colocation profiles to a new pod, and fills in its batch, GPU and quota tree details.
upstream:
  project: Koordinator
  release: v1.8.0
  webhooks: [mpod-create.koordinator.sh, mpod-update.koordinator.sh]
mutating: true
rules:
  # Upstream's second webhook is sent some updates, and changes none.
  - apiGroups: [""]
    apiVersions: [v1]
    resources: [pods]
    operations: [CREATE]
namespaceSelector:
  matchExpressions:
    - {key: control-plane, operator: DoesNotExist}
backgroundAudit: false
reads:
  - apiVersion: config.koordinator.sh/v1alpha1
    kind: ClusterColocationProfile
    resource: clustercolocationprofiles
    fields: [spec]
  - apiVersion: v1
    kind: Namespace
    resource: namespaces
    fields: [metadata]
  - apiVersion: scheduling.k8s.io/v1
    kind: PriorityClass
    resource: priorityclasses
    fields: [value, preemptionPolicy]
  - apiVersion: scheduling.sigs.k8s.io/v1alpha1
    kind: ElasticQuota
    resource: elasticquotas
    fields: [metadata]
  - apiVersion: quota.koordinator.sh/v1alpha1
    kind: ElasticQuotaProfile
    resource: elasticquotaprofiles
    fields: [spec.nodeSelector]
featureGates:
  ColocationProfileSkipMutatingResources:
    default: false
    description: Leave the cpu and memory of batch and mid pods under their own names.
  MultiQuotaTree:
    default: false
    description: Keep a pod on the nodes of its quota's tree.
