displayName: Koordinator pod rules
description: Checks a pod's QoS and priority classes, its CPU request and its elastic quota.
upstream:
  project: Koordinator
  release: v1.8.0
  webhooks: [vpod.koordinator.sh]
mutating: false
rules:
  - apiGroups: [""]
    apiVersions: [v1]
    resources: [pods]
    operations: [CREATE, UPDATE]
namespaceSelector:
  matchExpressions:
    - {key: control-plane, operator: DoesNotExist}
backgroundAudit: true
reads:
  - apiVersion: scheduling.sigs.k8s.io/v1alpha1
    kind: ElasticQuota
    resource: elasticquotas
    fields: [spec.max]
  - apiVersion: v1
    kind: ConfigMap
    resource: configmaps
    namespace: koordinator-system
    name: pod-enhanced-validator-config
    fields: [data]
featureGates:
  ColocationProfileSkipValidatingPriority:
    default: false
    description: Let an update change the koordinator.sh/priority label.
  DisableDefaultQuota:
    default: false
    description: Find a pod's quota by its label alone, never by its namespace.
  SupportParentQuotaSubmitPod:
    default: false
    description: Let pods belong to a parent quota.
  EnableQuotaAdmission:
    default: false
    description: Deny a new pod whose quota does not exist or has no room for it.
  ElasticQuotaEvaluationTransformPod:
    default: false
    description: With ReplaceResourcesTransformer, have quota admission heed a pod's replace-resources annotation.
  ReplaceResourcesTransformer:
    default: false
    description: With ElasticQuotaEvaluationTransformPod, have quota admission heed a pod's replace-resources annotation.
  ValidatePodDeviceResource:
    default: false
    description: Check each container's GPU requests.
  EnablePodEnhancedValidator:
    default: false
    description: Require the labels that the ConfigMap pod-enhanced-validator-config lists.
