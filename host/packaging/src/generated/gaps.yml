# Upstream's webhooks that the policies leave open. One drops out of the docs by itself once a
# policy names it, unless it is marked `partly`.
Karmada:
  - webhook: resourcebinding.karmada.io
    sort: validating
    left: Validates ResourceBindings, and enforces federated quotas
  - webhook: resourceinterpretercustomization.karmada.io
    sort: validating
    left: Validates ResourceInterpreterCustomizations and their Lua
  - webhook: config.karmada.io
    sort: validating
    left: Validates ResourceInterpreterWebhookConfigurations
  - webhook: /convert
    sort: conversion
    left: Converts the two binding kinds between v1alpha1 and v1alpha2
Koordinator:
  - webhook: mreservation-create.koordinator.sh
    sort: mutating
    left: Applies colocation profiles to Reservations
  - webhook: vconfigmap.koordinator.sh
    sort: validating
    left: Validates the SLO controller's configuration
  - webhook: vnode.koordinator.sh
    sort: validating
    left: Refuses Node labels that match conflicting SLO entries
  - webhook: vpod.koordinator.sh
    sort: validating
    left: With `EnableQuotaAdmission`, reserves an admitted pod's share of its quota. A policy cannot write, so a burst of pods can overshoot
    partly: true
OpenKruise:
  - webhook: mpod.kb.io
    sort: mutating
    left: Injects SidecarSets and the readiness gate, and applies WorkloadSpreads, persistent pod state and the related budget
    partly: true
  - webhook: madvancedcronjob.kb.io
    sort: mutating
    left: Defaults AdvancedCronJobs
  - webhook: mbroadcastjob.kb.io
    sort: mutating
    left: Defaults BroadcastJobs
  - webhook: mcloneset.kb.io
    sort: mutating
    left: Defaults CloneSets
  - webhook: mcontainerrecreaterequest.kb.io
    sort: mutating
    left: Checks and completes ContainerRecreateRequests from their Pod
  - webhook: mdaemonset.kb.io
    sort: mutating
    left: Defaults OpenKruise's DaemonSets
  - webhook: msidecarset.kb.io
    sort: mutating
    left: Defaults SidecarSets
  - webhook: mstatefulset.kb.io
    sort: mutating
    left: Defaults OpenKruise's StatefulSets
  - webhook: muniteddeployment.kb.io
    sort: mutating
    left: Defaults UnitedDeployments
  - webhook: vadvancedcronjob.kb.io
    sort: validating
    left: Validates AdvancedCronJobs
  - webhook: vbroadcastjob.kb.io
    sort: validating
    left: Validates BroadcastJobs
  - webhook: vcloneset.kb.io
    sort: validating
    left: Validates CloneSets and protects them from deletion
  - webhook: vdaemonset.kb.io
    sort: validating
    left: Validates OpenKruise's DaemonSets
  - webhook: vephemeraljobs.kb.io
    sort: validating
    left: Validates EphemeralJobs
  - webhook: vpersistentpodstate.kb.io
    sort: validating
    left: Validates PersistentPodStates
  - webhook: vpod.kb.io
    sort: validating
    left: Holds pod updates and deletions to PodUnavailableBudgets, and records deletions in WorkloadSpreads
  - webhook: vpodeviction.kb.io
    sort: validating
    left: Does the same for evictions
  - webhook: vpodunavailablebudget.kb.io
    sort: validating
    left: Validates PodUnavailableBudgets
  - webhook: vresourcedistribution.kb.io
    sort: validating
    left: Validates ResourceDistributions
  - webhook: vsidecarset.kb.io
    sort: validating
    left: Validates SidecarSets
  - webhook: vstatefulset.kb.io
    sort: validating
    left: Validates OpenKruise's StatefulSets and protects them from deletion
  - webhook: vuniteddeployment.kb.io
    sort: validating
    left: Validates UnitedDeployments and protects them from deletion
  - webhook: vworkloadspread.kb.io
    sort: validating
    left: Validates WorkloadSpreads
