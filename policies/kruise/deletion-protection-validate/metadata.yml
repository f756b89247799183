displayName: OpenKruise deletion protection
description: Denies the deletion of labelled namespaces, workloads, Services, Ingresses and CRDs, always or while they are in use.
upstream:
  project: OpenKruise
  release: v1.9.0
  webhooks:
    - vbuiltindeployment.kb.io
    - vbuiltinreplicaset.kb.io
    - vbuiltinstatefulset.kb.io
    - vcustomresourcedefinition.kb.io
    - vingress.kb.io
    - vnamespace.kb.io
    - vservice.kb.io
mutating: false
rules:
  - apiGroups: [""]
    apiVersions: [v1]
    resources: [namespaces, services]
    operations: [DELETE]
  - apiGroups: [apps]
    apiVersions: [v1]
    resources: [deployments, replicasets, statefulsets]
    operations: [DELETE]
  - apiGroups: [networking.k8s.io]
    apiVersions: [v1, v1beta1]
    resources: [ingresses]
    operations: [DELETE]
  - apiGroups: [apiextensions.k8s.io]
    apiVersions: [v1, v1beta1]
    resources: [customresourcedefinitions]
    operations: [DELETE]
objectSelector:
  matchExpressions:
    - {key: policy.kruise.io/delete-protection, operator: Exists}
backgroundAudit: false
reads:
  - apiVersion: v1
    kind: Pod
    resource: pods
    fields: [status.phase]
  - apiVersion: v1
    kind: PersistentVolumeClaim
    resource: persistentvolumeclaims
    fields: [status.phase]
featureGates:
  ResourcesDeletionProtection:
    default: true
    upstreamDefault: false
    description: Protects labelled objects. Without it, every deletion is allowed.
  DeletionProtectionForCRDCascadingGate:
    default: false
    description: Lets a CRD labelled Cascading go once it has no objects. The policy must be allowed to list that kind.
