{{- if not .Values.tls.secretName }}
{{- $name := include "tidegate.name" . }}
{{- /* An authority of its own, so that a renewed certificate needs no new CA bundle. */ -}}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-root
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "tidegate.labels" . | nindent 4 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-ca
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "tidegate.labels" . | nindent 4 }}
spec:
  isCA: true
  commonName: tidegate authority
  duration: 87600h
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  secretName: {{ $name }}-ca
  issuerRef: {name: {{ $name }}-root}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "tidegate.metadata" . | nindent 2 }}
spec:
  ca: {secretName: {{ $name }}-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "tidegate.metadata" . | nindent 2 }}
spec:
  dnsNames:
    - {{ $name }}.{{ .Release.Namespace }}.svc
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  secretName: {{ include "tidegate.secret" . }}
  issuerRef: {name: {{ $name }}}
{{- end }}
