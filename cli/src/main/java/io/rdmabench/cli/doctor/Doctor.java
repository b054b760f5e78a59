package io.rdmabench.cli.doctor;

import io.fabric8.kubernetes.api.model.APIResource;
import io.fabric8.kubernetes.api.model.APIResourceList;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.cli.cluster.InstalledChart;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.store.Paged;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds what a cluster lacks for a benchmark. It changes nothing.
 *
 * @param clock the API server's
 */
public record Doctor(
    KubernetesClient client, Optional<String> namespace, String ownVersion, InstantSource clock) {
  static final String INSTALL =
      "Install the chart: helm install rdmabench CHART --namespace rdmabench --create-namespace"
          + " --set image.registry=REGISTRY";

  public List<Check> runChecks() {
    var checks = new ArrayList<Check>();
    checks.add(
        Check.passed(
            "Cluster",
            "Kubernetes %s at %s"
                .formatted(client.getKubernetesVersion().getGitVersion(), client.getMasterUrl())));
    Check resources = resources();
    checks.add(resources);
    var operator = new OperatorChecks(client, namespace, clock);
    List<InstalledChart> charts = List.of();
    try {
      charts = InstalledChart.find(client, namespace);
      checks.add(operator.deployment(charts));
    } catch (KubernetesClientException e) {
      Check unknown = Check.unknown(OperatorChecks.OPERATOR, e);
      checks.add(
          new Check(
              unknown.name(),
              unknown.state(),
              unknown.message(),
              "Without it the runners' needs cannot be checked. Name the chart's namespace with -n,"
                  + " or run doctor as a user who may."));
    }
    Optional<InstalledChart> chart = charts.stream().findFirst();
    Optional<String> chartNamespace = chart.map(InstalledChart::namespace).or(() -> namespace);
    if (resources.state() == Check.State.Passed) {
      checks.add(
          Check.unknownIfForbidden(
              OperatorChecks.BENCHMARKS, () -> operator.benchmarks(chartNamespace)));
    }
    chart.ifPresent(found -> checks.addAll(chartChecks(found)));
    checks.add(access(chartNamespace));
    return checks;
  }

  private List<Check> chartChecks(InstalledChart chart) {
    if (!chart.hasKnownSettings()) {
      return List.of(
          new Check(
              "Version",
              Check.State.Unknown,
              "The chart (%s) is older than this command, which cannot tell what its runners need."
                  .formatted(chart.version()),
              "Upgrade the chart."));
    }
    Plan plan;
    try {
      plan = chart.defaultPlan();
    } catch (InvalidInputException e) {
      return List.of(
          version(chart),
          Check.failed(
              "Values", String.valueOf(e.getMessage()), "Correct the chart's rails or tolerance."));
    }
    var runner = new RunnerChecks(client, chart, plan);
    var checks = new ArrayList<Check>();
    checks.add(version(chart));
    checks.add(Check.unknownIfForbidden(RunnerChecks.POD_SECURITY, runner::pod));
    checks.add(Check.unknownIfForbidden(RunnerChecks.ACCOUNT, runner::account));
    checks.add(
        Check.unknownIfForbidden(
            NodeChecks.NODES,
            () -> new NodeChecks(plan).check(Paged.<Node>list(client.nodes()::list))));
    if (!chart.attachments().isEmpty()) {
      checks.add(Check.unknownIfForbidden("Attachments", () -> attachments(chart.attachments())));
    }
    return checks;
  }

  private Check resources() {
    List<String> served =
        Stream.ofNullable(client.getApiResources(RdmaBenchmark.API_VERSION))
            .map(APIResourceList::getResources)
            .flatMap(List::stream)
            .map(APIResource::getKind)
            .toList();
    List<String> missing =
        Stream.of(RdmaBenchmark.KIND, RdmaBenchmarkSchedule.KIND)
            .filter(kind -> !served.contains(kind))
            .toList();
    return missing.isEmpty()
        ? Check.passed("Resources", RdmaBenchmark.API_VERSION + " is served.")
        : Check.failed(
            "Resources",
            "The cluster does not know %s.".formatted(String.join(" or ", missing)),
            served.isEmpty()
                ? INSTALL
                : "Helm does not upgrade CRDs. Apply them: helm show crds CHART | kubectl apply"
                    + " --server-side --force-conflicts --field-manager=helm -f -");
  }

  private Check version(InstalledChart chart) {
    return chart.version().equals(ownVersion)
        ? Check.passed("Version", "The chart and this command are both %s.".formatted(ownVersion))
        : Check.warning(
            "Version",
            "The chart is %s, and this command is %s.".formatted(chart.version(), ownVersion),
            "Upgrade the older one.");
  }

  private Check attachments(List<String> wanted) {
    List<String> missing =
        wanted.stream()
            .filter(
                name ->
                    client.raw(
                            "/apis/k8s.cni.cncf.io/v1/namespaces/"
                                + name.replace("/", "/network-attachment-definitions/"))
                        == null)
            .toList();
    return missing.isEmpty()
        ? Check.passed("Attachments", "Multus has " + Words.list(wanted) + ".")
        : Check.failed(
            "Attachments",
            "There is no NetworkAttachmentDefinition " + Words.list(missing) + ".",
            "Install Multus and create it, or correct the chart's rails.");
  }

  private Check access(Optional<String> chartNamespace) {
    boolean reads =
        may("get", RdmaBenchmark.GROUP, "rdmabenchmarks", "")
            && chartNamespace.map(there -> may("list", "", "configmaps", there)).orElse(true);
    boolean submits = may("create", RdmaBenchmark.GROUP, "rdmabenchmarks", "");
    return reads && submits
        ? Check.passed(
            "Access",
            "You may start benchmarks"
                + (chartNamespace.isPresent() ? " and read their reports." : "."))
        : Check.warning(
            "Access",
            reads ? "You may not start benchmarks." : "You may not read reports.",
            "Ask to be listed in the chart's access.%s."
                .formatted(submits ? "readers" : "submitters"));
  }

  private boolean may(String verb, String group, String resource, String where) {
    return new AccessReview(client)
        .allows(AccessReview.request(verb, group, resource, where).build());
  }
}
