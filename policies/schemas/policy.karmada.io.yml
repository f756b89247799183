# As of Karmada v1.18.2.
kinds:
  ClusterOverridePolicy:
    plural: clusteroverridepolicies
    scope: Cluster
    versions:
      v1alpha1: OverridePolicy
  ClusterPropagationPolicy:
    plural: clusterpropagationpolicies
    scope: Cluster
    zeroFilled: true
    versions:
      v1alpha1: PropagationPolicy
  ClusterTaintPolicy:
    plural: clustertaintpolicies
    scope: Cluster
    versions:
      v1alpha1:
        spec!:
          addOnConditions: list MatchCondition
          removeOnConditions: list MatchCondition
          taints!: list Taint minItems=1
          targetClusters: ClusterAffinity
  FederatedResourceQuota:
    plural: federatedresourcequotas
    scope: Namespaced
    statusSubresource: true
    versions:
      v1alpha1:
        spec!:
          overall!: map Quantity
          staticAssignments:
          - clusterName!: string
            hard!: map Quantity
        status:
          aggregatedStatus:
          - clusterName!: string
            hard: map Quantity
            used: map Quantity
          overall: map Quantity
          overallUsed: map Quantity
  OverridePolicy:
    plural: overridepolicies
    scope: Namespaced
    zeroFilled: true
    versions:
      v1alpha1: OverridePolicy
  PropagationPolicy:
    plural: propagationpolicies
    scope: Namespaced
    zeroFilled: true
    versions:
      v1alpha1: PropagationPolicy

types:
  ClusterAffinity:
    clusterNames: list string
    exclude: list string
    fieldSelector: FieldSelector
    labelSelector: LabelSelector
  CommandOverrider:
    containerName!: string
    operator!: string enum=add|remove
    value: list string
  FieldSelector:
    matchExpressions: list Requirement
  MapOverrider:
    operator!: string enum=add|remove|replace
    value!: map string
  MatchCondition:
    conditionType!: string
    operator!: string
    statusValues!: list string
  OverridePolicy:
    spec!:
      overrideRules:
      - overriders!: Overriders
        targetCluster: ClusterAffinity
      overriders: Overriders
      resourceSelectors: list ResourceSelector
      targetCluster: ClusterAffinity
  Overriders:
    annotationsOverrider: list MapOverrider
    argsOverrider: list CommandOverrider
    commandOverrider: list CommandOverrider
    fieldOverrider:
    - fieldPath!: string
      json: list SubPathOperation
      yaml: list SubPathOperation
    imageOverrider:
    - component!: string enum=Registry|Repository|Tag
      operator!: string enum=add|remove|replace
      predicate:
        path!: string
      value: string
    labelsOverrider: list MapOverrider
    plaintext:
    - operator!: string enum=add|remove|replace
      path!: string
      value: any
  PropagationPolicy:
    spec!:
      activationPreference: string enum=Lazy
      association: boolean
      conflictResolution: string enum=Abort|Overwrite default=Abort
      dependentOverrides: list string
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
        clusterTolerations:
        - effect: string
          key: string
          operator: string
          tolerationSeconds: int64
          value: string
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
      preemption: string enum=Always|Never default=Never
      preserveResourcesOnDeletion: boolean
      priority: int32 default=0
      propagateDeps: boolean
      resourceSelectors!: list ResourceSelector minItems=1
      schedulePriority:
        priorityClassName!: string
        priorityClassSource!: string enum=KubePriorityClass
      schedulerName: string default=default-scheduler
      suspension:
        dispatching: boolean
        dispatchingOnClusters:
          clusterNames: list string
  ResourceSelector:
    apiVersion!: string
    kind!: string
    labelSelector: LabelSelector
    name: string
    namespace: string
  StatePreservation:
    rules!:
    - aliasLabelName!: string
      jsonPath!: string
  SubPathOperation:
    operator!: string enum=add|remove|replace
    subPath!: string
    value: any
  Taint:
    effect!: string
    key!: string
    value: string
  WorkloadGroup:
    groupByLabelKey!: string
