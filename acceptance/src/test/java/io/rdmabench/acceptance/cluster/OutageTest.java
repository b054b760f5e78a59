package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.LongTest;
import io.rdmabench.acceptance.cluster.Barriers.Barrier;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.measurement.Measurement;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * Runs that lose their operator, their API server or their chart. Each case leaves the cluster as
 * the next needs it.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Isolated
class OutageTest extends Cases {
  /** A ring of 4 nodes with 2 ports each, both ways. */
  private static final int RING_OF_FOUR = 16;

  private static SimulatedCluster own;

  OutageTest() {
    super(own);
  }

  @BeforeAll
  static void install(@TempDir Path folder) {
    // A round's limit is then shorter than the outage, and a write that is held takes no thread for
    // long.
    own =
        new SimulatedCluster(
            folder,
            "runner.peerTimeout=5s",
            "operator.javaOptions=-Xmx288m -XX:TieredStopAtLevel=1"
                + " -Dkubernetes.request.retry.backoffLimit=1");
  }

  @AfterAll
  static void remove() {
    if (own != null) {
      own.close();
    }
  }

  @Test
  @Order(1)
  void anOperatorKilledBeforeAnyOfItsWritesGoesOnFromThere() {
    List<Barrier> steps =
        List.of(
            new Barrier("admitting", "CREATE", "configmaps", named("ledger")),
            new Barrier(
                "saying-so",
                "UPDATE",
                "rdmabenchmarks/status",
                "it.status.?phase.orValue('') == 'Starting'"),
            new Barrier("making-the-token", "CREATE", "secrets", "true"),
            new Barrier(
                "making-pods",
                "CREATE",
                "pods",
                "it.metadata.annotations['rdmabench.io/node'].endsWith('1')"),
            new Barrier("beginning-a-round", "UPDATE", "configmaps", named("ledger")),
            new Barrier("assigning-it", "CREATE", "configmaps", named("assignment-0")),
            new Barrier("assigning-the-next", "UPDATE", "configmaps", named("assignment-0")),
            new Barrier("storing-findings", "CREATE", "configmaps", named("findings-0")),
            new Barrier("storing-the-digest", "CREATE", "configmaps", named("digest-0")),
            new Barrier(
                "giving-the-verdict",
                "UPDATE",
                "rdmabenchmarks/status",
                "it.status.?phase.orValue('') == 'Failed'"),
            new Barrier("removing-the-token", "DELETE", "secrets", "true"),
            new Barrier("removing-pods", "DELETE", "pods", "true"),
            // Last in the queue, by time and by name: all later ones wait for its choice of nodes.
            new Barrier("writing-a-phase", "UPDATE", "rdmabenchmarks/status", "true"));
    Set<String> withRetests = Set.of("assigning-the-next", "giving-the-verdict");
    Map<Submission, List<Machine>> runs = new LinkedHashMap<>();
    try (var barriers = new Barriers(cluster, steps)) {
      for (Barrier step : steps) {
        List<Machine> nodes =
            IntStream.range(0, 4)
                .mapToObj(n -> new Machine(step.benchmark() + "-" + n, 2))
                .toList();
        if (withRetests.contains(step.benchmark())) {
          nodes.getLast().slowDevices.put("mlx5_1", 0.5);
        }
        cluster.join(nodes);
        runs.put(
            cluster.submit(
                step.benchmark(), "nodes: {names: %s}\n%s".formatted(names(nodes), ONE_TEST)),
            nodes);
      }
      barriers.awaitAll();
      cluster.operator().close();
    }
    cluster.startOperator();

    runs.forEach(
        (run, nodes) -> {
          if (withRetests.contains(run.name())) {
            assertThat(run.reaches(Phase.Failed).summary().suspects())
                .isEqualTo(nodes.getLast().name + "/mlx5_1");
          } else {
            run.reaches(Phase.Passed);
          }
          run.measuredEachOnce(RING_OF_FOUR);
          run.leavesNoRunner();
          assertThat(run.roles()).contains("findings", "digest");
          assertThat(nodes).allSatisfy(node -> assertThat(node.pods).as(node.name).hasSize(1));
        });
  }

  @Test
  @Order(1)
  void aWebhookThatIsDownIsNamedAndSurvived() {
    nodes(2);
    Submission run;
    try (var _ =
        new Barriers(cluster, List.of(new Barrier(id + "-b1", "CREATE", "pods", "true")))) {
      run = submit(ONE_TEST);
      run.says(Phase.Starting, "Held up by the API server");
      assertThat(run.status().message()).contains("failed calling webhook");
    }

    run.reaches(Phase.Passed);
    run.leavesNoRunner();
  }

  @Test
  @Order(2)
  void aRunSurvivesARestartOfTheApiServer() throws InterruptedException {
    runWithoutTheApiServerFor(Duration.ZERO);
  }

  /** The libraries' watches and retries have clocks of their own. */
  @Test
  @LongTest
  @Order(2)
  void aRunSurvivesAMinuteWithoutTheApiServer() throws InterruptedException {
    runWithoutTheApiServerFor(Duration.ofMinutes(1));
  }

  private void runWithoutTheApiServerFor(Duration time) throws InterruptedException {
    List<Machine> nodes = nodes(4, node -> node.stalls = true);
    Submission run = submit(ONE_TEST);
    nodes.getFirst().awaitStall();

    cluster.controlPlane().stopApiServer();
    nodes.forEach(node -> node.stalls = false);
    try {
      Thread.sleep(time);
      Eventually.holds(() -> assertThat(leads(cluster.operator())).as("in sync").isFalse());
      cluster.operator().get("/q/health/live");
    } finally {
      cluster.controlPlane().startApiServer();
    }

    run.reaches(Phase.Passed);
    run.measuredEachOnce(RING_OF_FOUR);
    run.leavesNoRunner();
  }

  @Test
  @Order(3)
  void aRunKeepsItsValuesThroughAnUpgradeAndSurvivesItsLeaders() {
    List<Machine> nodes = nodes(4, node -> node.stalls = true);
    nodes.getLast().slowDevices.put("mlx5_1", 0.5);
    Submission run = submit(ONE_TEST);
    nodes.getFirst().awaitStall();

    cluster
        .helm(
            "upgrade",
            "rdmabench",
            "helm/rdmabench",
            "--reuse-values",
            "--set=operator.replicas=2,runner.privileged=false,tolerance.bandwidth=90%,rails[0].match.device=mlx5_0")
        .run()
        .ok();
    cluster.operator().close();
    cluster.startOperator();
    try (OperatorProcess first = cluster.operator()) {
      Eventually.holds(() -> assertThat(leads(first)).isTrue());
      cluster.startOperator();
      OperatorProcess second = cluster.operator();
      Submission next = submit(ONE_TEST);
      next.says(Phase.Queued, run.name());
      assertThat(leads(second)).isFalse();
      assertThat(second.get("/metrics")).doesNotContain("rdmabench_benchmark_phase{");

      // Worse than a kill, since it comes back with all that it believed.
      first.signal("STOP");
      nodes.forEach(node -> node.stalls = false);
      Eventually.holds(() -> assertThat(leads(second)).isTrue());
      BenchmarkStatus verdict = run.reaches(Phase.Failed);
      next.reaches(Phase.Passed);
      List<Finding> findings = run.stored().findings();
      first.signal("CONT");
      Eventually.holds(() -> assertThat(first.isAlive()).isFalse());

      assertThat(leads(second)).isTrue();
      assertThat(run.status()).isEqualTo(verdict);
      assertThat(run.stored().findings()).isEqualTo(findings);
      run.measuredEachOnce(RING_OF_FOUR);
      next.measuredEachOnce(RING_OF_FOUR / 2);
      run.leavesNoRunner();
      next.leavesNoRunner();
      assertThat(nodes.getFirst().pods)
          .map(pod -> pod.getSpec().getContainers().getFirst().getSecurityContext().getPrivileged())
          .containsExactly(true, null);
    }
  }

  @Test
  @Order(4)
  void uninstallingStopsTheRunnersAndKeepsTheResults() {
    List<Machine> nodes = nodes(2);
    Submission ended = submit(ONE_TEST);
    ended.reaches(Phase.Passed);
    List<Measurement> measured = ended.measurements();
    nodes.forEach(node -> node.stalls = true);
    Submission running = submit(ONE_TEST);
    nodes.getFirst().awaitStall();
    Submission queued = submit(ONE_TEST);
    queued.reaches(Phase.Queued);

    try (Command.Running helm = cluster.helm("uninstall", "rdmabench").start()) {
      cluster.runHook(
          "rdmabench-uninstall",
          _ ->
              assertThat(
                      cluster.kubectl(
                          "get",
                          "deployments",
                          "--all-namespaces",
                          "--output=jsonpath={..spec.replicas}"))
                  .isEqualTo("0"));
      helm.finish(ControlPlane.TIMEOUT).ok();
    }

    for (Submission run : List.of(running, queued)) {
      run.reaches(Phase.Cancelled);
      run.leavesNoRunner();
    }
    assertThat(running.measurements()).isNotEmpty();
    assertThat(ended.measurements()).isEqualTo(measured);
    assertThat(cluster.controlPlane().asAdmin(Command.rdmabench("report", ended.name())).run().ok())
        .contains("Passed");
    assertThat(
            cluster
                .kubectl(
                    "get",
                    "all,serviceaccounts,roles,clusterroles,validatingadmissionpolicies",
                    "--all-namespaces",
                    "--output=name")
                .lines()
                .filter(name -> name.contains("rdmabench")))
        .isEmpty();
  }

  private static boolean leads(OperatorProcess operator) {
    return operator.get("/metrics").contains("rdmabench_operator_in_sync 1.0");
  }

  private static String named(String suffix) {
    return "it.metadata.name.endsWith('-%s')".formatted(suffix);
  }
}
