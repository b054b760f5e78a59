{{- /* Runner pods belong to their benchmarks, which outlive the chart. This hook ends them while the operator can still write a verdict. */}}
{{- define "rdmabench.rules.uninstallInCluster" -}}
- {apiGroups: [rdmabench.io], resources: [rdmabenchmarks], verbs: [get, list, patch]}
{{- end }}

{{- define "rdmabench.rules.uninstallAtHome" -}}
- {apiGroups: [apps], resources: [deployments], resourceNames: [rdmabench-operator], verbs: [get]}
- {apiGroups: [apps], resources: [deployments/scale], resourceNames: [rdmabench-operator], verbs: [patch]}
- {apiGroups: [""], resources: [pods], verbs: [list]}
- {apiGroups: [""], resources: [pods, secrets, configmaps], verbs: [deletecollection]}
{{- end }}

{{- $labels := merge (dict "app.kubernetes.io/name" "rdmabench-uninstall") (include "rdmabench.labels" . | fromYaml) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: rdmabench-uninstall
  namespace: {{ .Release.Namespace }}
  labels: {{ toJson $labels }}
{{- $hook := dict "root" . "account" "rdmabench-uninstall" }}
{{- include "rdmabench.grant" (merge (dict "rules" "rdmabench.rules.uninstallInCluster") $hook) }}
{{- include "rdmabench.grant" (merge (dict "rules" "rdmabench.rules.uninstallAtHome" "namespace" .Release.Namespace) $hook) }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: rdmabench-uninstall
  namespace: {{ .Release.Namespace }}
  labels: {{ toJson $labels }}
  annotations:
    helm.sh/hook: pre-delete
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
      serviceAccountName: rdmabench-uninstall
      restartPolicy: Never
      {{- include "rdmabench.plainPod" . | nindent 6 }}
      containers:
        - name: pre-delete
          image: {{ include "rdmabench.image" (list . "runner") | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [rdmabench, pre-delete, --namespace={{ .Release.Namespace }}, --request-timeout=2m]
          env:
            - {name: RDMABENCH_JAVA_OPTS, value: -Xmx288m -XX:TieredStopAtLevel=1}
          resources: {{ toJson .Values.operator.resources }}
          securityContext: {{- include "rdmabench.plainContainer" . | nindent 12 }}
            {{- /* The image's user is root. OpenShift assigns another from the namespace's range, and refuses ours. */}}
            {{- if not (include "rdmabench.onOpenShift" .) }}
            runAsUser: 65532
            runAsGroup: 65532
            {{- end }}
