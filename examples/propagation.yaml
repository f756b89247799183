# Karmada fills in this policy's defaults, and gives it a permanent ID.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: storefront
  namespace: shop
spec:
  resourceSelectors:
    - apiVersion: apps/v1
      kind: Deployment
      name: storefront
  placement:
    clusterAffinity:
      clusterNames: [eu-west, eu-central]
    replicaScheduling:
      replicaSchedulingType: Divided
