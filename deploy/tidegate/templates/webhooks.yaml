{{- if .Values.register }}
{{- $server := include "tidegate.name" . }}
{{- $namespace := .Release.Namespace }}
{{- $tls := .Values.tls }}
{{- if contains "PRIVATE KEY-----" $tls.caBundle }}
  {{- fail "tls.caBundle holds a private key, which the webhook configurations would show" }}
{{- else if ne (empty $tls.secretName) (empty $tls.caBundle) }}
  {{- fail "tls.secretName and tls.caBundle go together" }}
{{- else if and $tls.caBundle (not (contains "-----BEGIN CERTIFICATE-----" $tls.caBundle)) }}
  {{- fail "tls.caBundle holds no PEM certificate; give it with --set-file" }}
{{- end }}
{{- range $name, $policy := include "tidegate.policies" . | fromYaml }}
{{- $webhook := $policy.webhook }}
{{- $service := dict "namespace" $namespace "name" $server "port" 443 "path" (printf "/validate/%s" $name) }}
{{- $_ := set $webhook "clientConfig" (dict "service" $service) }}
{{- with $tls.caBundle }}
  {{- $_ = set $webhook.clientConfig "caBundle" (b64enc .) }}
{{- end }}
{{- if has $name $.Values.monitor }}
  {{- $_ = set $webhook "failurePolicy" "Ignore" }}
{{- end }}
{{- if $policy.guardsPods }}
  {{- /* While the server is down, its own pods and those that it depends on must be able to start. */}}
  {{- $exemption := dict "key" "kubernetes.io/metadata.name" "operator" "NotIn" "values" (list "kube-system" $namespace | uniq) }}
  {{- $expressions := append (dig "namespaceSelector" "matchExpressions" list $webhook) $exemption }}
  {{- $_ = set $webhook "namespaceSelector" (dict "matchExpressions" $expressions) }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $policy.kind }}
metadata:
  name: {{ $server }}-{{ $name }}
  labels: {{- include "tidegate.labels" $ | nindent 4 }}
  {{- if not $tls.secretName }}
  annotations:
    cert-manager.io/inject-ca-from: {{ $namespace }}/{{ $server }}
  {{- end }}
webhooks: {{- list $webhook | toYaml | nindent 2 }}
{{- end }}
{{- end }}
