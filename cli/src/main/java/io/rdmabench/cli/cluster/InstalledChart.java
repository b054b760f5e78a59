package io.rdmabench.cli.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.pod.RunnerSettings;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.RailSpec;
import io.rdmabench.crds.spec.ToleranceSpec;
import io.rdmabench.model.json.Json;
import java.util.List;
import java.util.Optional;

/**
 * An installed chart, found through its operator's Deployment.
 *
 * @param settings the chart's values, as the operator is given them
 */
public record InstalledChart(Deployment operator, JsonNode settings) {
  public static final String OPERATOR = "rdmabench-operator";

  /** Looks in every namespace unless it is given one. */
  public static List<InstalledChart> find(KubernetesClient client, Optional<String> namespace) {
    var deployments = client.apps().deployments();
    return (namespace.isPresent()
            ? deployments.inNamespace(namespace.get())
            : deployments.inAnyNamespace())
        .withField("metadata.name", OPERATOR).list().getItems().stream()
            .map(operator -> new InstalledChart(operator, settingsOf(operator)))
            .toList();
  }

  public String namespace() {
    return operator.getMetadata().getNamespace();
  }

  public String version() {
    return operator.getMetadata().getLabels().getOrDefault("app.kubernetes.io/version", "unknown");
  }

  /** False for a chart so old that its settings lack fields that this command reads. */
  public boolean hasKnownSettings() {
    return settings.path("runner").has("architectures");
  }

  public RunnerSettings runner() {
    return Json.MAPPER.convertValue(settings.get("runner"), RunnerSettings.class);
  }

  /** The plan of a loopback benchmark with the chart's defaults, which needs only one node. */
  public Plan defaultPlan() {
    return Planner.plan(
        Json.read("{\"pattern\": {\"type\": \"Loopback\"}}", BenchmarkSpec.class),
        runner()
            .policy(
                List.of(Json.MAPPER.convertValue(settings.get("rails"), RailSpec[].class)),
                Json.MAPPER.convertValue(settings.get("tolerance"), ToleranceSpec.class)));
  }

  /** The rails' NetworkAttachmentDefinitions, each as namespace/name. */
  public List<String> attachments() {
    return settings.path("rails").findValuesAsText("attachment").stream()
        .map(name -> name.contains("/") ? name : namespace() + "/" + name)
        .distinct()
        .toList();
  }

  private static JsonNode settingsOf(Deployment operator) {
    return operator.getSpec().getTemplate().getSpec().getContainers().stream()
        .flatMap(container -> container.getEnv().stream())
        .filter(variable -> variable.getName().equals("RDMABENCH_SETTINGS"))
        .map(variable -> Json.read(variable.getValue(), JsonNode.class))
        .findFirst()
        .orElse(Json.MAPPER.missingNode());
  }
}
