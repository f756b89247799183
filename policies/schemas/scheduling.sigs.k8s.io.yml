# As of Koordinator v1.8.0.
kinds:
  ElasticQuota:
    plural: elasticquotas
    scope: Namespaced
    versions:
      v1alpha1:
        spec:
          max: map Quantity
          min: map Quantity
        status:
          used: map Quantity
