{{- $health := include "rdmabench.nodeHealth" . | fromJson }}
{{- if $health.holdNewNodes }}
{{- $rails := default .Values.rails $health.newNodeCheck.rails }}
{{- $hasResource := .Values.runner.resourceName }}
{{- range $rails }}{{ $hasResource = or $hasResource .resourceName }}{{ end }}
{{- if not $hasResource }}
{{- fail "nodeHealth.holdNewNodes needs a device plugin's resource, which shows when a node's driver is up. A taint before then could keep the driver out. Set runner.resourceName, or turn holdNewNodes off." }}
{{- end }}
---
apiVersion: rdmabench.io/v1alpha1
kind: RdmaBenchmarkSchedule
metadata:
  name: rdmabench-new-nodes
  labels: {{- include "rdmabench.labels" . | nindent 4 }}
spec:
  onNodeChange: {events: [Join], delaySeconds: {{ int $health.newNodeDelaySeconds }}, acceptUnprovedPeers: true}
  template:
    spec: {{ toJson $health.newNodeCheck }}
{{- end }}

{{- /*
An upgrade that turns the marks off also takes away the operator's right to remove them, so a hook does. Its account exists only
while it runs. The running operator's settings tell what was on; a tool that renders the chart with no cluster cannot see them.
*/}}
{{- $was := dict }}
{{- with lookup "apps/v1" "Deployment" .Release.Namespace "rdmabench-operator" }}
{{- range (first .spec.template.spec.containers).env }}
{{- if eq .name "RDMABENCH_SETTINGS" }}{{ $was = default dict (fromJson .value).nodeHealth }}{{ end }}
{{- end }}
{{- end }}
{{- $setTaints := or $was.taint $was.holdNewNodes }}
{{- $turnedOff := dict "setsTaints" (and $setTaints (not $health.setsTaints)) "keepsCondition" (and (or $was.condition $setTaints) (not $health.keepsCondition)) }}
{{- with include "rdmabench.unmarkFlags" $turnedOff | fromJsonArray }}
{{- $annotations := dict "helm.sh/hook" "post-upgrade" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: rdmabench-unmark
  namespace: {{ $.Release.Namespace }}
  labels: {{- include "rdmabench.labels" $ | nindent 4 }}
  annotations: {{ toJson $annotations }}
{{- $hook := dict "root" (merge (pick $ "Release" "Chart") $turnedOff) "account" "rdmabench-unmark" "rules" "rdmabench.rules.unmark" "annotations" $annotations }}
{{- include "rdmabench.grant" $hook }}
{{- include "rdmabench.hookJob" (dict "root" $ "name" "rdmabench-unmark" "hook" "post-upgrade" "arguments" (prepend . "unmark-nodes")) }}
{{- end }}
