package io.rdmabench.cli.doctor;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.authorization.v1.ResourceAttributes;
import io.fabric8.kubernetes.api.model.authorization.v1.ResourceAttributesBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.pod.RunnerTemplate;
import io.rdmabench.cli.cluster.InstalledChart;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.model.finding.Words;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Checks that a runner pod would be admitted, and could store results. It impersonates the chart's
 * own accounts, since admission may let an administrator through where it stops the operator.
 */
record RunnerChecks(KubernetesClient client, InstalledChart chart, Plan plan) {
  static final String POD_SECURITY = "PodSecurity";
  static final String ACCOUNT = "Account";

  private static final String ENFORCE = "pod-security.kubernetes.io/enforce";
  private static final String RESTORE =
      "Have Helm put the chart's roles back: helm upgrade rdmabench CHART --namespace %s"
          + " --reset-then-reuse-values";

  /**
   * Creates the pod as a dry run, which also goes through webhooks, quotas and cluster-wide Pod
   * Security defaults.
   */
  Check pod() {
    String chartNamespace = chart.namespace();
    Optional<KubernetesClient> operator =
        new AccessReview(client).impersonate(chartNamespace, InstalledChart.OPERATOR);
    if (operator.isEmpty()) {
      String level =
          client
              .namespaces()
              .withName(chartNamespace)
              .require()
              .getMetadata()
              .getLabels()
              .get(ENFORCE);
      return level == null || level.equals("privileged")
          ? cannotImpersonate(POD_SECURITY, InstalledChart.OPERATOR)
          : refusedByPodSecurity();
    }
    try {
      operator.get().resource(runnerPod()).dryRun().create();
    } catch (KubernetesClientException e) {
      if (e.getStatus() == null) {
        throw e;
      }
      return refused(e.getStatus().getMessage());
    }
    return Check.passed(
        POD_SECURITY, "The namespace %s admits the runner's pod.".formatted(chartNamespace));
  }

  Check account() {
    String chartNamespace = chart.namespace();
    String account = chart.runner().serviceAccount();
    Optional<AccessReview> runner =
        new AccessReview(client).impersonate(chartNamespace, account).map(AccessReview::new);
    if (runner.isEmpty()) {
      return cannotImpersonate(ACCOUNT, account);
    }
    List<String> missing =
        Stream.concat(
                Stream.of(
                    AccessReview.request("patch", RdmaBenchmark.GROUP, "rdmabenchmarks", "")
                        .withSubresource("status")),
                Stream.of("list", "watch", "create", "patch")
                    .map(verb -> AccessReview.request(verb, "", "configmaps", chartNamespace)))
            .map(ResourceAttributesBuilder::build)
            .filter(request -> !runner.get().allows(request))
            .map(RunnerChecks::describe)
            .toList();
    return missing.isEmpty()
        ? Check.passed(ACCOUNT, "%s may read its work and store results.".formatted(account))
        : Check.failed(
            ACCOUNT,
            "%s may not %s.".formatted(account, Words.list(missing)),
            RESTORE.formatted(chartNamespace));
  }

  private Pod runnerPod() {
    var container =
        new PodBuilder(new RunnerTemplate(chart.runner(), chart.namespace(), plan).pod("any"))
            .editMetadata()
            .withGenerateName("rdmabench-doctor-")
            .endMetadata()
            .editSpec()
            .editFirstContainer()
            .editResources();
    plan.resources()
        .forEach((name, count) -> container.addToLimits(name, new Quantity(count.toString())));
    return container.endResources().endContainer().endSpec().build();
  }

  private Check refused(String why) {
    if (why.contains("PodSecurity")) {
      return refusedByPodSecurity();
    } else if (why.contains("security context constraint")) {
      return withoutScc();
    }
    return Check.failed(
        POD_SECURITY,
        "A dry run of the runner's pod, as the operator, was refused: " + why,
        why.contains("cannot create resource")
            ? RESTORE.formatted(chart.namespace())
            : "Change the chart's runner values to suit that rule, or exempt the namespace %s from it."
                .formatted(chart.namespace()));
  }

  private Check refusedByPodSecurity() {
    return Check.failed(
        POD_SECURITY,
        "Pod Security refuses privileged pods in the namespace %s, and runner pods are privileged."
            .formatted(chart.namespace()),
        "kubectl label namespace %s %s=privileged --overwrite"
            .formatted(chart.namespace(), ENFORCE));
  }

  private Check withoutScc() {
    return Check.failed(
        POD_SECURITY,
        "The account %s may use no SCC that admits a runner, such as privileged."
            .formatted(chart.runner().serviceAccount()),
        "The chart grants it when it sees OpenShift's API. Run helm upgrade, or give helm template"
            + " --api-versions security.openshift.io/v1.");
  }

  private Check cannotImpersonate(String check, String account) {
    return new Check(
        check,
        Check.State.Unknown,
        "You may not impersonate the account %s, so its rights cannot be checked."
            .formatted(account),
        "Run doctor as an administrator of the namespace %s.".formatted(chart.namespace()));
  }

  private static String describe(ResourceAttributes request) {
    return request.getVerb()
        + " "
        + request.getResource()
        + (request.getSubresource() == null ? "" : "/" + request.getSubresource());
  }
}
