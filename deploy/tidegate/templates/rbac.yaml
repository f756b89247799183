{{- $account := include "tidegate.name" . -}}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "tidegate.metadata" . | nindent 2 }}
{{- range $name, $policy := include "tidegate.policies" . | fromYaml }}
{{- range $policy.roles }}
{{- $kind := ternary "Role" "ClusterRole" (hasKey . "namespace") }}
{{- $metadata := pick . "namespace" }}
{{- $_ := set $metadata "name" (printf "%s-%s" $account $name) }}
{{- $_ = set $metadata "labels" (include "tidegate.labels" $ | fromYaml) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{- toYaml $metadata | nindent 2 }}
rules: {{- toYaml .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $metadata.name }}}
subjects:
  - {kind: ServiceAccount, namespace: {{ $.Release.Namespace | quote }}, name: {{ $account }}}
{{- end }}
{{- end }}
