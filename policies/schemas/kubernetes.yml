# Of Kubernetes' own kinds, only the fields and defaults that bear on the policies.
kinds:
  Pod:
    spec:
      containers: list Container
      dnsPolicy: string default=ClusterFirst omitempty
      enableServiceLinks: boolean default=true
      initContainers: list Container
      nodeSelector: map string
      priority: int32
      priorityClassName: string
      resources: Resources
      restartPolicy: string default=Always omitempty
      schedulerName: string default=default-scheduler omitempty
      securityContext: AnyObject default={}
      terminationGracePeriodSeconds: int64 default=30
      (others): kept
    (others): kept
  PriorityClass:
    globalDefault: boolean
    preemptionPolicy: string enum=Never|PreemptLowerPriority default=PreemptLowerPriority
    value: int32 default=0
    (others): kept

types:
  AnyObject:
    (others): kept
  Condition:
    lastTransitionTime!: time
    message!: string maxLength=32768
    observedGeneration: int64 minimum=0
    reason!: string minLength=1 maxLength=1024 pattern=^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
    status!: string enum=True|False|Unknown
    type!: string maxLength=316 pattern=^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
  Container:
    args: list Text
    command: list Text
    env:
    - name: string
      value: string
      valueFrom: AnyObject
    image: string
    livenessProbe: Probe
    name: string
    ports:
    - containerPort: int32
      protocol: string default=TCP omitempty
      (others): kept
    readinessProbe: Probe
    resources: Resources default={}
    startupProbe: Probe
    terminationMessagePath: string default=/dev/termination-log omitempty
    terminationMessagePolicy: string default=File omitempty
    (others): kept
  LabelSelector:
    matchExpressions: list Requirement
    matchLabels: map string
  ObjectMeta:
    annotations: map Text omitempty
    creationTimestamp: time
    deletionGracePeriodSeconds: int64
    deletionTimestamp: time
    finalizers: list string omitempty
    generateName: string
    generation: int64
    labels: map Text omitempty
    managedFields: list AnyObject
    name: string
    namespace: string
    ownerReferences:
    - apiVersion!: string minLength=1
      blockOwnerDeletion: boolean
      controller: boolean
      kind!: string minLength=1
      name!: string minLength=1
      uid!: string minLength=1
    resourceVersion: string
    selfLink: string
    uid: string
  Probe:
    exec: AnyObject
    failureThreshold: int32 default=3 omitempty
    grpc:
      port: int32
      service: Text
    httpGet:
      path: string default=/ omitempty
      scheme: string default=HTTP omitempty
      (others): kept
    initialDelaySeconds: int32
    periodSeconds: int32 default=10 omitempty
    successThreshold: int32 default=1 omitempty
    tcpSocket: AnyObject
    terminationGracePeriodSeconds: int64
    timeoutSeconds: int32 default=1 omitempty
  Quantity: int-or-string pattern=^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
  Requirement:
    key!: string
    operator!: string
    values: list string
  Resources:
    claims: list AnyObject
    limits: AnyObject
    requests: AnyObject
  # Go reads a null in its place as the empty string.
  Text: string default=""
