# The built-in policies to serve and register. No other is.
policies: []
# Those of them that only log what they would do. They are registered with failurePolicy Ignore.
monitor: []
# Settings, by the policy's name.
settings: {}

# Off where the API server that calls the policies is not this cluster's, as with Karmada.
register: true

image:
  # Required. The chart of a release has it filled in.
  repository: ""
  # The default is the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

tls:
  # A kubernetes.io/tls Secret for SERVICE.NAMESPACE.svc. Without one, cert-manager makes it.
  secretName: ""
  # With secretName: the PEM certificate of the authority that signed it.
  caBundle: ""

replicas: 2
# How many large or slow requests a policy judges at once. The default would be the node's cores.
workers: 4
resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 1Gi}
# More arguments for `tidegate serve`.
extraArgs: []

podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
