{{- /* A lone operator holds no lease, so a second one beside it would conduct the same runs. */}}
{{- if lt (int .Values.operator.replicas) 2 }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: rdmabench-lone-operator
  labels: {{- include "rdmabench.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments/scale], resourceNames: [rdmabench-operator], operations: [UPDATE]}
  validations:
    - expression: request.namespace != '{{ .Release.Namespace }}' || object.?spec.?replicas.orValue(0) <= 1
      message: these operators would hold no election; set the chart's operator.replicas instead
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: rdmabench-lone-operator
  labels: {{- include "rdmabench.labels" . | nindent 4 }}
spec:
  policyName: rdmabench-lone-operator
  validationActions: [Deny]
{{- end }}
