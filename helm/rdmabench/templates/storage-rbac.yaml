{{- /* The operator checks that what a storage test names exists, is labelled for benchmarks, and has no free volume to lose. */}}
{{- define "rdmabench.rules.storageAtHome" -}}
{{- if has "claim" .Values.storage.allowedTargets }}
- {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get]}
{{- end }}
{{- if has "smb" .Values.storage.allowedTargets }}
- {apiGroups: [""], resources: [secrets], verbs: [get]}
{{- end }}
{{- end }}

{{- define "rdmabench.rules.storageInCluster" -}}
- {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get]}
- {apiGroups: [""], resources: [persistentvolumes], verbs: [list]}
{{- end }}

{{- $operator := dict "root" . "account" "rdmabench-operator" "name" "rdmabench-storage" }}
{{- if include "rdmabench.rules.storageAtHome" . }}
{{- include "rdmabench.grant" (merge (dict "rules" "rdmabench.rules.storageAtHome" "namespace" .Release.Namespace) $operator) }}
{{- end }}
{{- if has "storageClass" .Values.storage.allowedTargets }}
{{- include "rdmabench.grant" (merge (dict "rules" "rdmabench.rules.storageInCluster") $operator) }}
{{- end }}
