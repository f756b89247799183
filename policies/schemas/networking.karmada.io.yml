# As of Karmada v1.18.2.
kinds:
  MultiClusterIngress:
    plural: multiclusteringresses
    scope: Namespaced
    statusSubresource: true
    versions:
      v1alpha1:
        spec:
          defaultBackend: Backend
          ingressClassName: string
          rules:
          - host: string
            http:
              paths!:
              - backend!: Backend
                path: string
                pathType!: string
          tls:
          - hosts: list string
            secretName: string
        status:
          loadBalancer:
            ingress:
            - hostname: string
              ip: string
              ports: list PortStatus
          serviceLocations:
          - clusters: list string
            name!: string
          trafficBlockClusters: list string
  MultiClusterService:
    plural: multiclusterservices
    scope: Namespaced
    statusSubresource: true
    zeroFilled: true
    versions:
      v1alpha1:
        spec!:
          consumerClusters: list ClusterName
          ports:
          - name: string
            port!: int32
          providerClusters: list ClusterName
          range:
            clusterNames: list string
          serviceConsumptionClusters: list string
          serviceProvisionClusters: list string
          types!: list string
        status:
          conditions: list Condition keys=type
          loadBalancer:
            ingress:
            - hostname: string
              ip: string
              ipMode: string
              ports: list PortStatus

types:
  Backend:
    resource:
      apiGroup: string
      kind!: string
      name!: string
    service:
      name!: string
      port:
        name: string
        number: int32
  ClusterName:
    name!: string
  PortStatus:
    error!: string maxLength=316 pattern=^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
    port!: int32
    protocol!: string
