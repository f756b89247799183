{{- $name := include "tidegate.name" . -}}
{{- $reads := false -}}
{{- range include "tidegate.policies" . | fromYaml -}}
  {{- $reads = or $reads (not (empty .roles)) -}}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "tidegate.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- include "tidegate.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "tidegate.labels" . | nindent 8 }}
      annotations:
        {{- /* With new pods, a rollout is complete only once its policies are being served. */}}
        checksum/policies: {{ include "tidegate.entries" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      automountServiceAccountToken: {{ $reads }}
      enableServiceLinks: false
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "tidegate.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: tidegate
          {{- $repository := required "image.repository must name the image built from the Dockerfile" .Values.image.repository }}
          image: {{ printf "%s:%s" $repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --policies=/etc/tidegate/policies/policies.yml
            - --cert-file=/etc/tidegate/tls/tls.crt
            - --key-file=/etc/tidegate/tls/tls.key
            - --addr=0.0.0.0
            - --port=8443
            - --readiness-probe-port=8081
            - --workers={{ .Values.workers }}
            - --log-fmt=json
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - {name: TIDEGATE_CACHE_DIR, value: /var/cache/tidegate}
          ports:
            - {name: https, containerPort: 8443}
            - {name: probes, containerPort: 8081}
          startupProbe:
            tcpSocket: {port: probes}
            periodSeconds: 2
            failureThreshold: 90
          readinessProbe:
            httpGet: {port: probes, path: /readiness}
            periodSeconds: 2
          livenessProbe:
            tcpSocket: {port: probes}
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: policies, mountPath: /etc/tidegate/policies, readOnly: true}
            - {name: tls, mountPath: /etc/tidegate/tls, readOnly: true}
            - {name: cache, mountPath: /var/cache/tidegate}
      volumes:
        - name: policies
          configMap: {name: {{ $name }}}
        - name: tls
          secret: {secretName: {{ include "tidegate.secret" . | quote }}}
        - name: cache
          emptyDir: {}
