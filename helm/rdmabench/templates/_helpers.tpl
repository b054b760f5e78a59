{{- define "rdmabench.selector" -}}
app.kubernetes.io/name: rdmabench
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "rdmabench.labels" -}}
{{ include "rdmabench.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes a list of the root and an image's name. */}}
{{- define "rdmabench.image" -}}
{{- $root := first . -}}
{{ trimSuffix "/" $root.Values.image.registry }}/{{ last . }}:{{ default $root.Chart.AppVersion $root.Values.image.tag }}
{{- end }}

{{/* An upgrade with --reuse-values lacks the values that are newer than its release, so those have defaults here too. */}}
{{- define "rdmabench.architectures" -}}
{{ default (list "amd64") .Values.image.architectures | toJson }}
{{- end }}

{{/* What the operator reads as its Installation. */}}
{{- define "rdmabench.settings" -}}
{{- $image := dict "image" (include "rdmabench.image" (list . "runner")) "pullPolicy" .Values.image.pullPolicy "pullSecrets" .Values.image.pullSecrets -}}
{{- $_ := set $image "architectures" (include "rdmabench.architectures" . | fromJsonArray) -}}
{{- $runner := mergeOverwrite (dict "nodeSelector" dict "podAnnotations" dict "podLabels" dict) (deepCopy .Values.runner) $image (dict "serviceAccount" "rdmabench-runner") -}}
{{- $shared := merge (pick .Values "rails" "tolerance" "storage") (pick .Values.operator "busyResources" "labelNodes" "replicas") -}}
{{- $_ := set $shared "busyExemptPods" (default list .Values.operator.busyExemptPods) -}}
{{ merge (dict "namespace" .Release.Namespace "runner" $runner) $shared | toJson }}
{{- end }}

{{/* Where the pods that need no RDMA run, and how they are confined. */}}
{{- define "rdmabench.plainPod" -}}
enableServiceLinks: false
nodeSelector: {{ toJson .Values.operator.nodeSelector }}
tolerations: {{ toJson .Values.operator.tolerations }}
{{- include "rdmabench.pullSecrets" . }}
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "rdmabench.plainContainer" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

{{- define "rdmabench.pullSecrets" -}}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}
