{{- /*
All runners share an account, and RBAC cannot tell them apart. But a token names its pod and node, and a runner's
pod is called rdmabench-UID-runner-DIGEST, after its benchmark and its node. These policies go by those names.
*/}}
{{- define "rdmabench.policy.status" -}}
matchConstraints:
  resourceRules:
    - {apiGroups: [rdmabench.io], apiVersions: ["*"], resources: [rdmabenchmarks/status], operations: [UPDATE]}
validations:
  - expression: variables.isRunner && object.metadata.uid == variables.run
    message: a runner may write only to the benchmark that its pod belongs to
  - expression: >-
      variables.after.all(field, field == 'runners' || (field in variables.before && variables.before[field] == variables.after[field]))
      && variables.before.all(field, field == 'runners' || field in variables.after)
    message: a runner may change nothing in the status but its entry of runners
  - expression: >-
      (has(variables.after.runners) ? variables.after.runners : []).filter(entry, entry.node != variables.node)
      == (has(variables.before.runners) ? variables.before.runners : []).filter(entry, entry.node != variables.node)
    message: a runner may change only its own node's entry of status.runners
variables:
  {{- include "rdmabench.policy.caller" . | nindent 2 }}
  - {name: before, expression: "has(oldObject.status) ? dyn(oldObject.status) : dyn({})"}
  - {name: after, expression: "has(object.status) ? dyn(object.status) : dyn({})"}
{{- end }}

{{- define "rdmabench.policy.results" -}}
matchConstraints:
  resourceRules:
    - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE]}
validations:
  - expression: >-
      variables.isRunner && variables.role in ['state', 'results', 'storage', 'survey']
      && object.metadata.name.matches('^' + variables.pod.replace('-runner-', '-' + variables.role + '-')
      + (variables.role == 'state' ? '$' : '-[0-9]{1,4}$'))
    message: a runner may write only its own state and results
  # So that they count for no other run, and go with their own. Webhooks add labels, so those that are not ours are
  # free, except the set that would have Grafana load a dashboard. Another controller's finalizer may stay.
  - expression: >-
      variables.labels.all(key, !key.startsWith('rdmabench.io/') || key in ['rdmabench.io/run', 'rdmabench.io/role'])
      {{- with .Values.monitoring.dashboard.labels }}
      && !{{ keys . | sortAlpha | toJson }}.all(key, key in variables.labels)
      {{- end }}
      && 'rdmabench.io/run' in variables.labels && variables.labels['rdmabench.io/run'] == variables.run
      && has(object.metadata.ownerReferences) && object.metadata.ownerReferences.map(owner, owner.uid) == [variables.run]
      && object.metadata.ownerReferences.all(owner, owner.kind == 'RdmaBenchmark' && owner.apiVersion == 'rdmabench.io/v1alpha1')
      && object.metadata.?finalizers.orValue([]).all(key, oldObject != null && key in oldObject.metadata.?finalizers.orValue([]))
    message: a runner's results must belong to its benchmark alone
variables:
  {{- include "rdmabench.policy.caller" . | nindent 2 }}
  - {name: labels, expression: "has(object.metadata.labels) ? object.metadata.labels : {}"}
  - {name: role, expression: "'rdmabench.io/role' in variables.labels ? variables.labels['rdmabench.io/role'] : ''"}
{{- end }}

{{- define "rdmabench.policy.caller" -}}
{{- range $claim := list "pod" "node" }}
- name: {{ $claim }}
  expression: request.userInfo.?extra[?'authentication.kubernetes.io/{{ $claim }}-name'][?0].orValue('')
{{- end }}
- {name: isRunner, expression: "variables.pod.matches('^rdmabench-[-0-9a-f]{36}-runner-[0-9a-f]{12}$')"}
- {name: run, expression: "variables.isRunner ? variables.pod.substring(10, 46) : ''"}
{{- end }}

{{- range $what := list "status" "results" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: rdmabench-runner-{{ $what }}
  labels: {{- include "rdmabench.labels" $ | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConditions:
    - name: is-a-runner
      expression: request.userInfo.username == 'system:serviceaccount:{{ $.Release.Namespace }}:rdmabench-runner'
  {{- include (print "rdmabench.policy." $what) $ | nindent 2 }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: rdmabench-runner-{{ $what }}
  labels: {{- include "rdmabench.labels" $ | nindent 4 }}
spec:
  policyName: rdmabench-runner-{{ $what }}
  validationActions: [Deny]
{{- end }}
