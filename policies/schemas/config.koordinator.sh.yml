# As of Koordinator v1.8.0.
kinds:
  ClusterColocationProfile:
    plural: clustercolocationprofiles
    scope: Cluster
    statusSubresource: true
    versions:
      v1alpha1:
        spec:
          annotationKeysMapping: map string
          annotations: map string
          koordinatorPriority: int32
          labelKeysMapping: map string
          labelSuffixes: map string
          labels: map string
          namespaceSelector: LabelSelector
          patch: any
          priorityClassName: string
          probability: int-or-string
          qosClass: string enum=LSE|LSR|LS|BE|SYSTEM
          schedulerName: string
          selector: LabelSelector
        status: object
