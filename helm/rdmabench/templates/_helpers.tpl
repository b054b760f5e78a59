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
{{- $registry := trimSuffix "/" (default "" $root.Values.image.registry) -}}
{{- $remedy := "Push the images with `make push REGISTRY=registry.example.com/team`, and add --set image.registry=registry.example.com/team" -}}
{{- if not $registry -}}
{{- fail (print "image.registry is required. " $remedy) -}}
{{- else if and (regexMatch "^((index\\.)?docker\\.io/)?rdmabench$" $registry) (ne $root.Values.image.pullPolicy "Never") -}}
{{- fail (print "image.registry is \"rdmabench\", a Docker Hub account that is not this project's, and its images would run privileged. " $remedy ". If the images are loaded on the nodes, set image.pullPolicy=Never.") -}}
{{- end -}}
{{ $registry }}/{{ last . }}:{{ default $root.Chart.AppVersion $root.Values.image.tag }}
{{- end }}

{{/* An upgrade with --reuse-values lacks the values that are newer than its release, so those have defaults here too. */}}
{{- define "rdmabench.architectures" -}}
{{ default (list "amd64" "arm64") .Values.image.architectures | toJson }}
{{- end }}

{{/* nodeHealth with its defaults, and with what follows from it: setsTaints and keepsCondition. */}}
{{- define "rdmabench.nodeHealth" -}}
{{- $health := dict "condition" false "taint" false "maxTaintedPercent" 10 "holdNewNodes" false "newNodeCheck" dict "newNodeDelaySeconds" 120 -}}
{{- range $name, $value := .Values.nodeHealth }}{{ $_ := set $health $name $value }}{{ end -}}
{{- $_ := set $health "setsTaints" (or $health.taint $health.holdNewNodes) -}}
{{ set $health "keepsCondition" (or $health.condition $health.setsTaints) | toJson }}
{{- end }}

{{/* Takes a list of tolerations, and adds those for our own taints. */}}
{{- define "rdmabench.tolerations" -}}
{{- $all := default list . -}}
{{- range list "faulty" "unchecked" -}}
{{- $all = append $all (dict "key" (print "rdmabench.io/" .) "operator" "Exists" "effect" "NoSchedule") -}}
{{- end -}}
{{ toJson $all }}
{{- end }}

{{/* Keeps a pod to the nodes that can run the images. */}}
{{- define "rdmabench.affinity" -}}
nodeAffinity:
  requiredDuringSchedulingIgnoredDuringExecution:
    nodeSelectorTerms:
      - matchExpressions:
          - {key: kubernetes.io/arch, operator: In, values: {{ include "rdmabench.architectures" . }}}
          - {key: kubernetes.io/os, operator: NotIn, values: [windows]}
{{- end }}

{{/* Empty on any other cluster. */}}
{{- define "rdmabench.onOpenShift" -}}
{{ if .Capabilities.APIVersions.Has "security.openshift.io/v1" }}true{{ end }}
{{- end }}

{{/* What the operator reads as its Installation. */}}
{{- define "rdmabench.settings" -}}
{{- $image := dict "image" (include "rdmabench.image" (list . "runner")) "pullPolicy" .Values.image.pullPolicy "pullSecrets" .Values.image.pullSecrets -}}
{{- $_ := set $image "architectures" (include "rdmabench.architectures" . | fromJsonArray) -}}
{{- $runner := mergeOverwrite (dict "nodeSelector" dict "podAnnotations" dict "podLabels" dict) (deepCopy .Values.runner) $image (dict "serviceAccount" "rdmabench-runner") -}}
{{- $shared := merge (pick .Values "rails" "tolerance" "storage") (pick .Values.operator "busyResources" "labelNodes" "replicas") -}}
{{- $_ := set $shared "busyExemptPods" (default list .Values.operator.busyExemptPods) -}}
{{- $_ := set $shared "nodeHealth" (pick (include "rdmabench.nodeHealth" . | fromJson) "condition" "taint" "holdNewNodes" "maxTaintedPercent") -}}
{{ merge (dict "namespace" .Release.Namespace "runner" $runner) $shared | toJson }}
{{- end }}

{{/* Where the pods that need no RDMA run, and how they are confined. */}}
{{- define "rdmabench.plainPod" -}}
enableServiceLinks: false
nodeSelector: {{ toJson .Values.operator.nodeSelector }}
affinity: {{- include "rdmabench.affinity" . | nindent 2 }}
tolerations: {{ include "rdmabench.tolerations" .Values.operator.tolerations }}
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
