# As of Koordinator v1.8.0.
kinds:
  ElasticQuotaProfile:
    plural: elasticquotaprofiles
    scope: Namespaced
    versions:
      v1alpha1:
        spec:
          nodeSelector!: LabelSelector
          quotaLabels: map string
          quotaName!: string
          resourceRatio: string
        status: object
