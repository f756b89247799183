# As of Karmada v1.18.2.
kinds:
  ClusterResourceBinding:
    plural: clusterresourcebindings
    scope: Cluster
    statusSubresource: true
    zeroFilled: true
    versions:
      v1alpha1: BindingV1alpha1
      v1alpha2: BindingV1alpha2
  ResourceBinding:
    plural: resourcebindings
    scope: Namespaced
    statusSubresource: true
    zeroFilled: true
    versions:
      v1alpha1: BindingV1alpha1
      v1alpha2: BindingV1alpha2
  Work:
    plural: works
    scope: Namespaced
    statusSubresource: true
    zeroFilled: true
    versions:
      v1alpha1:
        spec!:
          preserveResourcesOnDeletion: boolean
          suspendDispatching: boolean
          workload:
            manifests: list AnyObject
        status:
          conditions: list Condition
          manifestStatuses:
          - health: string enum=Healthy|Unhealthy|Unknown
            identifier!:
              group: string
              kind!: string
              name!: string
              namespace: string
              ordinal!: integer
              resource!: string
              version!: string
            status: AnyObject

types:
  BindingV1alpha1:
    spec!:
      clusters: list TargetCluster
      resource!:
        apiVersion!: string
        kind!: string
        name!: string
        namespace: string
        replicas: int32
        resourcePerReplicas: map Quantity
        resourceVersion: string
    status:
      aggregatedStatus:
      - applied: boolean
        appliedMessage: string
        clusterName!: string
        status: AnyObject
      conditions: list Condition
  BindingV1alpha2:
    spec!:
      clusters: list TargetCluster
      components:
      - name!: string maxLength=32
        replicaRequirements:
          nodeClaim: NodeClaim
          priorityClassName: string
          resourceRequest: map Quantity
        replicas!: int32
      conflictResolution: string enum=Abort|Overwrite default=Abort
      failover:
        application:
          decisionConditions!:
            tolerationSeconds: int32 default=300
          gracePeriodSeconds: int32
          purgeMode: string enum=Directly|Gracefully|Never|Immediately|Graciously default=Gracefully
          statePreservation: StatePreservation
        cluster:
          purgeMode: string enum=Directly|Gracefully default=Gracefully
          statePreservation: StatePreservation
      gracefulEvictionTasks:
      - clustersBeforeFailover: list string
        creationTimestamp: time
        fromCluster!: string
        gracePeriodSeconds: int32
        message: string maxLength=1024
        preservedLabelState: map string
        producer!: string
        purgeMode: string enum=Immediately|Directly|Graciously|Gracefully|Never
        reason!: string minLength=1 maxLength=32 pattern=^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
        replicas: int32
        suppressDeletion: boolean
      placement:
        clusterAffinities:
        - affinityName!: string minLength=1 maxLength=32
          clusterNames: list string
          exclude: list string
          fieldSelector: FieldSelector
          labelSelector: LabelSelector
          overflowAffinities:
          - affinityName!: string minLength=1 maxLength=32
            clusterNames: list string
            exclude: list string
            fieldSelector: FieldSelector
            labelSelector: LabelSelector
        clusterAffinity: ClusterAffinity
        clusterTolerations: list Toleration
        replicaScheduling:
          replicaDivisionPreference: string enum=Aggregated|Weighted
          replicaSchedulingType: string enum=Duplicated|Divided default=Divided
          weightPreference:
            dynamicWeight: string enum=AvailableReplicas
            staticWeightList:
            - targetCluster!: ClusterAffinity
              weight!: int64 minimum=1
        spreadConstraints:
        - maxGroups: integer
          minGroups: integer
          spreadByField: string enum=cluster|region|zone|provider
          spreadByLabel: string
        workloadAffinity:
          affinity: WorkloadGroup
          antiAffinity: WorkloadGroup
      preserveResourcesOnDeletion: boolean
      propagateDeps: boolean
      replicaRequirements:
        namespace: string
        nodeClaim: NodeClaim
        priorityClassName: string
        resourceRequest: map Quantity
      replicas: int32
      requiredBy:
      - clusters: list TargetCluster
        name!: string
        namespace: string
      rescheduleTriggeredAt: time
      resource!:
        apiVersion!: string
        kind!: string
        name!: string
        namespace: string
        resourceVersion: string
        uid: string
      schedulePriority:
        priority: int32 default=0
      schedulerName: string
      suspension:
        dispatching: boolean
        dispatchingOnClusters:
          clusterNames: list string
        scheduling: boolean
      workloadAffinityGroups:
        affinityGroup: string
        antiAffinityGroup: string
    status:
      aggregatedStatus:
      - applied: boolean
        appliedMessage: string
        clusterName!: string
        health: string enum=Healthy|Unhealthy|Unknown
        status: AnyObject
      conditions: list Condition
      lastScheduledTime: time
      schedulerObservedGeneration: int64
      schedulerObservingAffinityName: string
  ClusterAffinity:
    clusterNames: list string
    exclude: list string
    fieldSelector: FieldSelector
    labelSelector: LabelSelector
  FieldSelector:
    matchExpressions: list Requirement
  NodeClaim:
    hardNodeAffinity:
      nodeSelectorTerms!:
      - matchExpressions: list Requirement
        matchFields: list Requirement
    nodeSelector: map string
    tolerations: list Toleration
  StatePreservation:
    rules!:
    - aliasLabelName!: string
      jsonPath!: string
  TargetCluster:
    name!: string
    replicas: int32
  Toleration:
    effect: string
    key: string
    operator: string
    tolerationSeconds: int64
    value: string
  WorkloadGroup:
    groupByLabelKey!: string
