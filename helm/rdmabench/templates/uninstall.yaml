{{- /* Runner pods belong to their benchmarks, which outlive the chart. This hook ends them while the operator can still write a verdict. */}}
{{- define "rdmabench.rules.uninstallInCluster" -}}
- {apiGroups: [rdmabench.io], resources: [rdmabenchmarks], verbs: [get, list, patch]}
{{- include "rdmabench.rules.unmark" (include "rdmabench.nodeHealth" . | fromJson) }}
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
{{- $unmark := include "rdmabench.unmarkFlags" (include "rdmabench.nodeHealth" . | fromJson) | fromJsonArray }}
{{- $arguments := concat (list "pre-delete" (print "--namespace=" .Release.Namespace)) $unmark }}
{{- include "rdmabench.hookJob" (dict "root" . "name" "rdmabench-uninstall" "hook" "pre-delete" "arguments" $arguments) }}
