apiVersion: v1
kind: ConfigMap
metadata: {{- include "tidegate.metadata" . | nindent 2 }}
data:
  policies.yml: | {{- include "tidegate.entries" . | nindent 4 }}
