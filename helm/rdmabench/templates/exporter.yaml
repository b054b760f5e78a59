{{- if .Values.exporter.enabled }}
{{- $selector := dict "app.kubernetes.io/name" "rdmabench-exporter" "app.kubernetes.io/instance" .Release.Name }}
{{- $labels := merge (deepCopy $selector) (include "rdmabench.labels" . | fromYaml) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: rdmabench-exporter
  namespace: {{ .Release.Namespace }}
  labels: {{ toJson $labels }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: rdmabench-exporter
  namespace: {{ .Release.Namespace }}
  labels: {{ toJson $labels }}
spec:
  selector:
    matchLabels: {{ toJson $selector }}
  template:
    metadata:
      labels: {{ toJson $labels }}
    spec:
      serviceAccountName: rdmabench-exporter
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The devices and their interfaces belong to the host's network, and the kernel names the owners of queue
      # pairs only within the asker's PID namespace.
      hostNetwork: true
      hostPID: true
      terminationGracePeriodSeconds: 5
      nodeSelector: {{ toJson .Values.exporter.nodeSelector }}
      affinity: {{- include "rdmabench.affinity" . | nindent 8 }}
      tolerations: {{ include "rdmabench.tolerations" .Values.exporter.tolerations }}
      {{- include "rdmabench.pullSecrets" . | nindent 6 }}
      containers:
        - name: exporter
          image: {{ include "rdmabench.image" (list . "runner") | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [rdmabench, exporter, "--node=$(NODE)", "--listen=[$(POD_IP)]:{{ .Values.exporter.port }}"]
          env:
            - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            - {name: RDMABENCH_JAVA_OPTS, value: -Xmx64m -XX:TieredStopAtLevel=1 -XX:+ExitOnOutOfMemoryError}
          ports:
            - {name: metrics, containerPort: {{ .Values.exporter.port }}}
          readinessProbe:
            httpGet: {path: /-/healthy, port: metrics}
            timeoutSeconds: 10
          resources: {{ toJson .Values.exporter.resources }}
          # It opens each device for its limits, and must not take one from the device plugin to do so.
          securityContext: {privileged: true, readOnlyRootFilesystem: true}
---
apiVersion: v1
kind: Service
metadata:
  name: rdmabench-exporter
  namespace: {{ .Release.Namespace }}
  labels: {{ toJson $labels }}
spec:
  clusterIP: None
  selector: {{ toJson $selector }}
  ports:
    - {name: metrics, port: {{ .Values.exporter.port }}, targetPort: metrics}
{{- end }}
