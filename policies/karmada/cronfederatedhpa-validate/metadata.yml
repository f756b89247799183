displayName: Karmada CronFederatedHPA checks
description: Checks a CronFederatedHPA's target, and each rule's schedule, time zone and replica counts.
upstream:
  project: Karmada
  release: v1.18.2
  webhooks: [cronfederatedhpa.karmada.io]
mutating: false
rules:
  - apiGroups: [autoscaling.karmada.io]
    apiVersions: ["*"]
    resources: [cronfederatedhpas]
    operations: [CREATE, UPDATE]
timeoutSeconds: 3
backgroundAudit: true
