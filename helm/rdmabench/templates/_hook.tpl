{{/* A Job that runs one command of ours as a hook. Takes root, name, which is also its account's, hook and arguments. */}}
{{- define "rdmabench.hookJob" -}}
{{- $job := . }}
{{- with .root }}
{{- $labels := merge (dict "app.kubernetes.io/name" $job.name) (include "rdmabench.labels" . | fromYaml) }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $job.name }}
  namespace: {{ .Release.Namespace }}
  labels: {{ toJson $labels }}
  annotations:
    helm.sh/hook: {{ $job.hook }}
    helm.sh/hook-weight: "1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  activeDeadlineSeconds: 290
  ttlSecondsAfterFinished: 3600
  template:
    metadata:
      # A mesh's sidecar would outlive the command, and the Job would never end.
      labels: {{ merge (dict "sidecar.istio.io/inject" "false") $labels | toJson }}
      annotations: {linkerd.io/inject: disabled}
    spec:
      serviceAccountName: {{ $job.name }}
      restartPolicy: Never
      {{- include "rdmabench.plainPod" . | nindent 6 }}
      containers:
        - name: {{ first $job.arguments }}
          image: {{ include "rdmabench.image" (list . "runner") | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: {{ concat (list "rdmabench") $job.arguments (list "--request-timeout=2m") | toJson }}
          env:
            - {name: RDMABENCH_JAVA_OPTS, value: -Xmx288m -XX:TieredStopAtLevel=1}
          resources: {{ toJson .Values.operator.resources }}
          securityContext: {{- include "rdmabench.plainContainer" . | nindent 12 }}
            {{- /* The image's user is root. OpenShift assigns another from the namespace's range, and refuses ours. */}}
            {{- if not (include "rdmabench.onOpenShift" .) }}
            runAsUser: 65532
            runAsGroup: 65532
            {{- end }}
{{- end }}
{{- end }}

{{/* The flags and the rights for removing marks from nodes. Both take setsTaints and keepsCondition. */}}
{{- define "rdmabench.unmarkFlags" -}}
{{ list (and .setsTaints "--taints") (and .keepsCondition "--conditions") | compact | toJson }}
{{- end }}

{{- define "rdmabench.rules.unmark" -}}
{{- if or .setsTaints .keepsCondition }}
- {apiGroups: [""], resources: [nodes], verbs: [get, list{{ if .setsTaints }}, patch{{ end }}]}
{{- end }}
{{- if .keepsCondition }}
- {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
{{- end }}
{{- end }}
