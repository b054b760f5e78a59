{{- define "rdmabench.rules.operatorInCluster" -}}
- {apiGroups: [rdmabench.io], resources: [rdmabenchmarks], verbs: [get, list, watch, create, delete]}
- {apiGroups: [rdmabench.io], resources: [rdmabenchmarkschedules], verbs: [get, list, watch]}
- {apiGroups: [rdmabench.io], resources: [rdmabenchmarks/status, rdmabenchmarkschedules/status], verbs: [patch]}
{{- $health := include "rdmabench.nodeHealth" . | fromJson }}
- {apiGroups: [""], resources: [nodes], verbs: [list, watch{{ if or .Values.operator.labelNodes $health.setsTaints }}, patch{{ end }}]}
{{- if $health.keepsCondition }}
- {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
{{- end }}
# To see which nodes are busy.
- {apiGroups: [""], resources: [pods], verbs: [list, watch]}
{{- end }}

{{- define "rdmabench.rules.operatorAtHome" -}}
- {apiGroups: [""], resources: [pods], verbs: [create, deletecollection]}
- {apiGroups: [""], resources: [pods/log], verbs: [get]}
- {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, patch, delete, deletecollection]}
- {apiGroups: [""], resources: [secrets], verbs: [create, delete]}
{{- if gt (int .Values.operator.replicas) 1 }}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update, patch]}
{{- end }}
{{- end }}

{{- /* Kubernetes keeps the events of cluster-scoped objects in the namespace "default". */}}
{{- define "rdmabench.rules.events" -}}
- {apiGroups: [""], resources: [events], verbs: [create]}
{{- end }}

{{- define "rdmabench.rules.runnerInCluster" -}}
- {apiGroups: [rdmabench.io], resources: [rdmabenchmarks/status], verbs: [patch]}
{{- end }}

{{- define "rdmabench.rules.runnerAtHome" -}}
- {apiGroups: [""], resources: [configmaps], verbs: [list, watch, create, patch]}
{{- end }}

{{- range list "rdmabench-operator" "rdmabench-runner" }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ . }}
  namespace: {{ $.Release.Namespace }}
  labels: {{- include "rdmabench.labels" $ | nindent 4 }}
{{- end }}
{{- $operator := dict "root" . "account" "rdmabench-operator" }}
{{- $runner := dict "root" . "account" "rdmabench-runner" }}
{{- $home := .Release.Namespace }}
{{- include "rdmabench.grant" (merge (dict "rules" "rdmabench.rules.operatorInCluster") $operator) }}
{{- include "rdmabench.grant" (merge (dict "rules" "rdmabench.rules.operatorAtHome" "namespace" $home) $operator) }}
{{- include "rdmabench.grant" (merge (dict "rules" "rdmabench.rules.events" "namespace" "default" "name" "rdmabench-events") $operator) }}
{{- include "rdmabench.grant" (merge (dict "rules" "rdmabench.rules.runnerInCluster") $runner) }}
{{- include "rdmabench.grant" (merge (dict "rules" "rdmabench.rules.runnerAtHome" "namespace" $home) $runner) }}
