{{/* Mutating webhooks run in the order of their names, and "tidegate" comes after upstream's own. */}}
{{- define "tidegate.name" -}}
{{- ternary .Release.Name (printf "tidegate-%s" .Release.Name) (hasPrefix "tidegate" .Release.Name) -}}
{{- end -}}

{{- define "tidegate.selector" -}}
app.kubernetes.io/name: tidegate
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "tidegate.labels" -}}
{{ include "tidegate.selector" . }}
app.kubernetes.io/part-of: tidegate
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* The metadata of an object that has the release's name and namespace. */}}
{{- define "tidegate.metadata" -}}
name: {{ include "tidegate.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "tidegate.labels" . | nindent 2 }}
{{- end -}}

{{- define "tidegate.secret" -}}
{{- .Values.tls.secretName | default (printf "%s-tls" (include "tidegate.name" .)) -}}
{{- end -}}

{{/* What catalogue.yaml says of each policy that the user named. */}}
{{- define "tidegate.policies" -}}
{{- $catalogue := .Files.Get "catalogue.yaml" | fromYaml -}}
{{- $chosen := dict -}}
{{- range .Values.policies -}}
  {{- if not (hasKey $catalogue .) -}}
    {{- fail (printf "policies: there is no policy %q. There are: %s" . (keys $catalogue | sortAlpha | join ", ")) -}}
  {{- end -}}
  {{- $_ := set $chosen . (get $catalogue .) -}}
{{- end -}}
{{- range concat .Values.monitor (keys .Values.settings) -}}
  {{- if not (hasKey $chosen .) -}}
    {{- fail (printf "%q is under monitor or settings, but not under policies" .) -}}
  {{- end -}}
{{- end -}}
{{- toYaml $chosen -}}
{{- end -}}

{{/* A server starts without a policy that refuses its settings, so a slip must not get that far. */}}
{{- define "tidegate.checkSettings" -}}
{{- range $key, $value := .given -}}
  {{- $path := printf "%s.%s" $.path $key -}}
  {{- $default := get $.defaults $key -}}
  {{- if not (hasKey $.defaults $key) -}}
    {{- fail (printf "%s is unknown. There are: %s" $path (keys $.defaults | sortAlpha | join ", " | default "none")) -}}
  {{- else if ne (kindOf $value) (kindOf $default) -}}
    {{- fail (printf "%s must be a %s" $path (kindOf $default)) -}}
  {{- else if kindIs "map" $value -}}
    {{- include "tidegate.checkSettings" (dict "path" $path "given" $value "defaults" $default) -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* The server's policies.yml. */}}
{{- define "tidegate.entries" -}}
{{- $entries := dict -}}
{{- range $name, $policy := include "tidegate.policies" . | fromYaml -}}
  {{- $_ := set $policy.entry "policyMode" (ternary "monitor" "protect" (has $name $.Values.monitor)) -}}
  {{- $_ = set $policy.entry "settings" (get $.Values.settings $name | default dict) -}}
  {{- include "tidegate.checkSettings" (dict "path" (printf "settings.%s" $name) "given" $policy.entry.settings "defaults" $policy.defaults) -}}
  {{- $_ = set $entries $name $policy.entry -}}
{{- end -}}
{{- toYaml $entries -}}
{{- end -}}
