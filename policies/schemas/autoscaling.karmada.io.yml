# As of Karmada v1.18.2.
kinds:
  CronFederatedHPA:
    plural: cronfederatedhpas
    scope: Namespaced
    statusSubresource: true
    versions:
      v1alpha1:
        spec!:
          rules!:
          - failedHistoryLimit: int32 default=3 minimum=0 maximum=32
            name!: string minLength=1 maxLength=32
            schedule!: string
            successfulHistoryLimit: int32 default=3 minimum=1 maximum=32
            suspend: boolean default=false
            targetMaxReplicas: int32
            targetMinReplicas: int32
            targetReplicas: int32
            timeZone: string
          scaleTargetRef!: ObjectReference
        status:
          executionHistories:
          - failedExecutions:
            - executionTime!: time
              message!: string
              scheduleTime!: time
            nextExecutionTime: time
            ruleName!: string
            successfulExecutions:
            - appliedMaxReplicas: int32
              appliedMinReplicas: int32
              appliedReplicas: int32
              executionTime!: time
              scheduleTime!: time
  FederatedHPA:
    plural: federatedhpas
    scope: Namespaced
    statusSubresource: true
    zeroFilled: true
    versions:
      v1alpha1:
        spec!:
          behavior:
            scaleDown: ScalingRules
            scaleUp: ScalingRules
          maxReplicas!: int32
          metrics:
          - containerResource:
              container!: string
              name!: string
              target!: MetricTarget
            external: SelectedMetricSource
            object:
              describedObject!: ObjectReference
              metric!: MetricIdentifier
              target!: MetricTarget
            pods: SelectedMetricSource
            resource:
              name!: string
              target!: MetricTarget
            type!: string
          minReplicas: int32
          scaleTargetRef!: ObjectReference
        status:
          conditions: list Condition keys=type
          currentMetrics:
          - containerResource:
              container!: string
              current!: MetricValue
              name!: string
            external: SelectedMetricStatus
            object:
              current!: MetricValue
              describedObject!: ObjectReference
              metric!: MetricIdentifier
            pods: SelectedMetricStatus
            resource:
              current!: MetricValue
              name!: string
            type!: string
          currentReplicas: int32
          desiredReplicas!: int32
          lastScaleTime: time
          observedGeneration: int64

types:
  Condition:
    lastTransitionTime: time
    message: string
    reason: string
    status!: string
    type!: string
  MetricIdentifier:
    name!: string
    selector: LabelSelector
  MetricTarget:
    averageUtilization: int32
    averageValue: Quantity
    type!: string
    value: Quantity
  MetricValue:
    averageUtilization: int32
    averageValue: Quantity
    value: Quantity
  ObjectReference:
    apiVersion: string
    kind!: string
    name!: string
  ScalingRules:
    policies:
    - periodSeconds!: int32
      type!: string
      value!: int32
    selectPolicy: string
    stabilizationWindowSeconds: int32
    tolerance: Quantity
  SelectedMetricSource:
    metric!: MetricIdentifier
    target!: MetricTarget
  SelectedMetricStatus:
    current!: MetricValue
    metric!: MetricIdentifier
