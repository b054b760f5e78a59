{{/*
A role and its binding. Takes root, rules, any annotations, and a namespace unless it is for the cluster; and either one of our
accounts, or a name and a list of subjects.
*/}}
{{- define "rdmabench.grant" -}}
{{- $kind := ternary "Role" "ClusterRole" (hasKey . "namespace") -}}
{{- $name := default .account .name -}}
{{- $subjects := ternary .subjects (list (dict "kind" "ServiceAccount" "name" .account "namespace" .root.Release.Namespace)) (hasKey . "subjects") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  {{- with .namespace }}
  namespace: {{ . }}
  {{- end }}
  labels: {{- include "rdmabench.labels" .root | nindent 4 }}
  {{- with .annotations }}
  annotations: {{ toJson . }}
  {{- end }}
rules: {{- include .rules .root | nindent 2 }}
{{- if $subjects }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}
  {{- with .namespace }}
  namespace: {{ . }}
  {{- end }}
  labels: {{- include "rdmabench.labels" .root | nindent 4 }}
  {{- with .annotations }}
  annotations: {{ toJson . }}
  {{- end }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}}
subjects: {{ toJson $subjects }}
{{- end }}
{{- end }}
