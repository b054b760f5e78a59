apiVersion: apps/v1
kind: Deployment
metadata:
  name: rdmabench-operator
  namespace: {{ .Release.Namespace }}
  labels: {{- include "rdmabench.labels" . | nindent 4 }}
spec:
  # One admitter keeps benchmarks off each other's nodes, so two operators must never run at once.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "rdmabench.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "rdmabench.labels" . | nindent 8 }}
    spec:
      serviceAccountName: rdmabench-operator
      enableServiceLinks: false
      nodeSelector: {{ toJson .Values.operator.nodeSelector }}
      tolerations: {{ toJson .Values.operator.tolerations }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: {{ include "rdmabench.image" (list . "operator") | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          env:
            - name: RDMABENCH_SETTINGS
              value: {{ include "rdmabench.settings" . | quote }}
            - name: JDK_JAVA_OPTIONS
              value: {{ printf "-XX:+ExitOnOutOfMemoryError %s" .Values.operator.javaOptions | quote }}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /q/health/started, port: http}
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: {{ div .Values.operator.startupSeconds 2 }}
          readinessProbe:
            httpGet: {path: /q/health/ready, port: http}
            timeoutSeconds: 10
          livenessProbe:
            httpGet: {path: /q/health/live, port: http}
            periodSeconds: 30
            timeoutSeconds: 30
          resources: {{ toJson .Values.operator.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: rdmabench-metrics
  namespace: {{ .Release.Namespace }}
  labels: {{- include "rdmabench.labels" . | nindent 4 }}
spec:
  selector: {{- include "rdmabench.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
