# Health checks for Argo CD. Add them to its ConfigMap:
#   kubectl patch configmap argocd-cm --namespace argocd --patch-file argocd-health.yaml
data:
  resource.customizations.health.rdmabench.io_RdmaBenchmark: |
    local health = {Passed = "Healthy", Failed = "Degraded", Error = "Degraded", Cancelled = "Degraded"}
    local status = obj.status or {}
    return {status = health[status.phase or ""] or "Progressing", message = status.message or "Waiting for the operator."}
  resource.customizations.health.rdmabench.io_RdmaBenchmarkSchedule: |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for the operator."}
    end
    for _, condition in ipairs(status.conditions) do
      if condition.type == "Ready" and condition.status ~= "True" then
        return {status = "Degraded", message = status.message}
      end
    end
    if obj.spec.suspend then
      return {status = "Suspended", message = status.message}
    end
    if status.lastRun ~= nil and status.lastRun.phase ~= "Passed" then
      return {status = "Degraded", message = status.lastRun.name .. " ended in " .. status.lastRun.phase .. "."}
    end
    if status.failedNodes ~= nil then
      return {status = "Degraded", message = status.message}
    end
    return {status = "Healthy", message = status.message}
