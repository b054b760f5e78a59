{{- /* Of OpenShift's own SCCs only "privileged" allows IPC_LOCK, so runners need it even with runner.privileged false. */}}
{{- define "rdmabench.rules.scc" -}}
- {apiGroups: [security.openshift.io], resources: [securitycontextconstraints], resourceNames: [privileged], verbs: [use]}
{{- end }}

{{- if include "rdmabench.onOpenShift" . }}
{{- $subjects := list }}
{{- range ternary (list "runner" "exporter") (list "runner") .Values.exporter.enabled }}
{{- $subjects = append $subjects (dict "kind" "ServiceAccount" "name" (print "rdmabench-" .) "namespace" $.Release.Namespace) }}
{{- end }}
{{- include "rdmabench.grant" (dict "root" . "name" "rdmabench-scc" "namespace" .Release.Namespace "subjects" $subjects "rules" "rdmabench.rules.scc") }}
{{- end }}
