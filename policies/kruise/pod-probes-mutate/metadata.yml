displayName: OpenKruise pod probes
description: Copies the probes of the PodProbeMarkers that select a new pod into its annotations.
upstream:
  project: OpenKruise
  release: v1.9.0
  webhooks: [mpod.kb.io]
mutating: true
rules:
  - apiGroups: [""]
    apiVersions: [v1]
    resources: [pods]
    operations: [CREATE]
namespaceSelector:
  matchExpressions:
    - {key: control-plane, operator: DoesNotExist}
backgroundAudit: false
reads:
  - apiVersion: apps.kruise.io/v1alpha1
    kind: PodProbeMarker
    resource: podprobemarkers
    fields:
      - spec.selector
      - spec.probes.name
      - spec.probes.containerName
      - spec.probes.probe
      - spec.probes.podConditionType
featureGates:
  EnablePodProbeMarkerOnServerless:
    default: true
    upstreamDefault: false
    description: Annotates pods. Without it, nothing is changed or looked up.
