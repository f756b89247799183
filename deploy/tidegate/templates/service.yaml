apiVersion: v1
kind: Service
metadata: {{- include "tidegate.metadata" . | nindent 2 }}
spec:
  selector: {{- include "tidegate.selector" . | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: https}
