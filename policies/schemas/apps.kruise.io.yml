# As of OpenKruise v1.9.0.
kinds:
  ImageListPullJob:
    plural: imagelistpulljobs
    scope: Namespaced
    statusSubresource: true
    versions:
      v1alpha1: ImageListPullJob
      v1beta1: ImageListPullJob
  ImagePullJob:
    plural: imagepulljobs
    scope: Namespaced
    statusSubresource: true
    versions:
      v1alpha1: ImagePullJob
      v1beta1: ImagePullJob
  NodeImage:
    plural: nodeimages
    scope: Cluster
    statusSubresource: true
    versions:
      v1alpha1:
        spec:
          images: map ImageSpecV1alpha1
        status: NodeImageStatus
      v1beta1:
        spec:
          images: map ImageSpecV1beta1
        status: NodeImageStatus
  PodProbeMarker:
    plural: podprobemarkers
    scope: Namespaced
    statusSubresource: true
    versions:
      v1alpha1:
        spec:
          probes!:
          - containerName!: string
            markerPolicy:
            - annotations: map string
              labels: map string
              state!: string
            name!: string
            podConditionType: string
            probe!:
              exec:
                command: list string
              failureThreshold: int32
              grpc:
                port!: int32
                service: string default=
              httpGet:
                host: string
                httpHeaders:
                - name!: string
                  value!: string
                path: string
                port!: int-or-string
                scheme: string
              initialDelaySeconds: int32
              periodSeconds: int32
              successThreshold: int32
              tcpSocket:
                host: string
                port!: int-or-string
              terminationGracePeriodSeconds: int64
              timeoutSeconds: int32
          selector!: LabelSelector
        status:
          matchedPods: int64
          observedGeneration!: int64

types:
  CompletionPolicy:
    activeDeadlineSeconds: int64
    ttlSecondsAfterFinished: int32
    type: string
  ImageListPullJob:
    spec:
      completionPolicy!: CompletionPolicy
      imagePullPolicy: string
      images!: list string
      parallelism: int-or-string
      podSelector: LabelSelector
      pullPolicy: PullPolicy
      pullSecrets: list string
      sandboxConfig: SandboxConfig
      selector: NodeSelector
    status:
      active: int32
      completed: int32
      completionTime: time
      desired!: int32
      failedImageStatuses:
      - imagePullJob: string
        message: string
        name: string
      startTime: time
      succeeded: int32
  ImagePullJob:
    spec:
      completionPolicy!: CompletionPolicy
      image!: string
      imagePullPolicy: string
      parallelism: int-or-string
      podSelector: LabelSelector
      pullPolicy: PullPolicy
      pullSecrets: list string
      sandboxConfig: SandboxConfig
      selector: NodeSelector
    status:
      active: int32
      completionTime: time
      desired!: int32
      failed: int32
      failedNodes: list string
      message: string
      startTime: time
      succeeded: int32
  ImageSpecV1alpha1:
    pullSecrets:
    - name: string
      namespace: string
    sandboxConfig: SandboxConfig
    tags!: list Tag
  ImageSpecV1beta1:
    pullSecrets:
    - mode: string
      name: string
      namespace: string
    sandboxConfig: SandboxConfig
    tags!: list Tag
  ImageStatus:
    tags!:
    - completionTime: time
      imageID: string
      message: string
      phase!: string
      progress: int32
      startTime: time
      tag!: string
      version: int64
  NodeImageStatus:
    desired!: int32
    failed: int32
    firstSyncStatus:
      message: string
      status: string
      syncAt: time
    imageStatuses: map ImageStatus
    pulling: int32
    succeeded: int32
    waiting: int32
  NodeSelector:
    matchExpressions: list Requirement
    matchLabels: map string
    names: list string
  PullPolicy:
    backoffLimit: int32
    timeoutSeconds: int32
  SandboxConfig:
    annotations: map string
    labels: map string
  Tag:
    createdAt: time
    imagePullPolicy: string
    ownerReferences:
    - apiVersion: string
      fieldPath: string
      kind: string
      name: string
      namespace: string
      resourceVersion: string
      uid: string
    pullPolicy:
      activeDeadlineSeconds: int64
      backoffLimit: int32
      timeoutSeconds: int32
      ttlSecondsAfterFinished: int32
    tag!: string
    version: int64
