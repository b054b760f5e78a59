package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.Specs;
import io.rdmabench.cli.cluster.BenchmarkClient;
import io.rdmabench.cli.cluster.BenchmarkWatcher;
import io.rdmabench.cli.cluster.ServerClock;
import io.rdmabench.cli.doctor.Check;
import io.rdmabench.cli.doctor.Doctor;
import io.rdmabench.cli.output.ProgressLine;
import io.rdmabench.crds.RdmaBenchmark;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Iterator;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The chart on a real API server, with no operator. Each case mends what it broke. */
@Tag("cluster")
class DoctorTest {
  private static final String ENFORCE = "pod-security.kubernetes.io/enforce";

  private static ControlPlane controlPlane;
  private static KubernetesClient admin;
  private static Doctors doctor;

  @BeforeAll
  static void install(@TempDir Path folder) {
    controlPlane = new ControlPlane(folder);
    admin = ControlPlane.client(controlPlane.adminKubeconfig());
    doctor = new Doctors(controlPlane);
    helm("install", "--create-namespace");
    doctor.setAvailableOperators(1);
    for (String name : new String[] {"n1", "n2"}) {
      admin.resource(new Machine(name, 2).node(1)).create();
    }
  }

  @AfterAll
  static void remove() {
    if (controlPlane != null) {
      admin.close();
      controlPlane.close();
    }
  }

  @Test
  void aSoundClusterIsReadyAndIsLeftAsItWas() {
    isReady();

    assertThat(doctor.ask().out()).contains("2 of 2 nodes with " + Machine.RDMA_RESOURCE);
    assertThat(admin.pods().inAnyNamespace().list().getItems()).isEmpty();
  }

  @Test
  void anOperatorThatIsMissingDownOrDoubledIsNamed() {
    assertThat(doctor.ask("-n", "default").out())
        .contains("There is no Deployment rdmabench-operator in the namespace default");

    doctor.setAvailableOperators(0);
    isNotReady("It is not ready. It has no pod.");
    doctor.setAvailableOperators(1);

    kubectl("create", "deployment", "rdmabench-operator", "--image=none", "--namespace=default");
    isNotReady("each would start every benchmark");
    kubectl("delete", "deployment", "rdmabench-operator", "--namespace=default");
  }

  @Test
  void aReadyOperatorThatLeavesBenchmarksWithoutAPhaseIsSeen() {
    for (String name : new String[] {"first", "second", "taken"}) {
      controlPlane
          .kubectl("create", "-f", "-")
          .input(Specs.resource(name, Cases.ONE_TEST))
          .run()
          .ok();
    }
    kubectl(
        "patch",
        "rdmabenchmark",
        "taken",
        "--subresource=status",
        "--type=merge",
        "--patch={\"status\": {\"phase\": \"Queued\"}}");
    var clock = new ServerClock(admin);

    Check atOnce = benchmarksAt(InstantSource.offset(clock, Duration.ofMinutes(-3)));
    Check later = benchmarksAt(InstantSource.offset(clock, Duration.ofMinutes(3)));
    kubectl("delete", "rdmabenchmarks", "--all");

    assertThat(atOnce.state()).isEqualTo(Check.State.Passed);
    assertThat(later.state()).isEqualTo(Check.State.Failed);
    assertThat(later.message()).endsWith("no phase on first, second.");
    assertThat(later.remedy()).contains("--namespace rdmabench logs", "rollout restart");
  }

  @Test
  void whenSubmitPointsToDoctorThatHasSomethingToSay() {
    controlPlane
        .kubectl("create", "-f", "-")
        .input(Specs.resource("left", Cases.ONE_TEST))
        .run()
        .ok();
    RdmaBenchmark left = admin.resources(RdmaBenchmark.class).withName("left").require();
    Instant made = Instant.parse(left.getMetadata().getCreationTimestamp());
    Instant late = made.plusSeconds(31);
    Iterator<Instant> times =
        Stream.concat(Stream.of(made, late), Stream.generate(() -> made.plusSeconds(60)))
            .iterator();
    var err = new StringWriter();
    var follower =
        new BenchmarkWatcher(
            new BenchmarkClient(admin), new ProgressLine(new PrintWriter(err), false), times::next);

    assertThatThrownBy(() -> follower.awaitEnd(left, Optional.of(Duration.ofMinutes(1))))
        .hasMessageContaining("had not ended");
    Check then = benchmarksAt(InstantSource.fixed(late));
    kubectl("delete", "rdmabenchmark", "left");

    assertThat(err.toString()).contains("no operator has taken it up", "doctor");
    assertThat(then.message()).contains("No operator acts", "left");
  }

  @Test
  void podSecurityIsSeenByADryRun() {
    kubectl("label", "namespace", "rdmabench", ENFORCE + "=baseline");
    isNotReady("kubectl label namespace rdmabench " + ENFORCE + "=privileged");
    kubectl("label", "namespace", "rdmabench", ENFORCE + "-");
    isReady();
  }

  @Test
  void theRunnersOwnPodIsTried() {
    helm("upgrade", "--set=runner.priorityClassName=urgent");
    isNotReady("no PriorityClass with name urgent");
    helm("upgrade");
  }

  @Test
  void aMissingSccIsSeenByAnAdministratorWhoseOwnPodWouldPass() {
    try (var _ = new OpenShift(controlPlane)) {
      isNotReady("rdmabench-runner may use no SCC");
      helm("upgrade");
      isReady();
    }
    helm("upgrade");
    isReady();
  }

  @Test
  void theRightsOfBothAccountsAreAskedFor() {
    kubectl(
        "delete",
        "rolebindings",
        "rdmabench-runner",
        "rdmabench-operator",
        "--namespace=rdmabench");
    isNotReady("rdmabench-runner may not list configmaps", "cannot create resource \"pods\"");
    helm("upgrade");
    isReady();
  }

  @Test
  void whoeverMayNotActAsTheAccountsIsNotToldThatAllIsReady() {
    kubectl(
        "create",
        "clusterrole",
        "looker",
        "--verb=get,list",
        "--resource=deployments,nodes,namespaces,rdmabenchmarks");
    kubectl("create", "clusterrolebinding", "looker", "--clusterrole=looker", "--user=looker");

    Eventually.holds(
        () -> {
          Command.Result result = doctor.ask("--as", "looker");
          assertThat(result.out())
              .contains(
                  "Passed   Nodes",
                  "Unknown  PodSecurity",
                  "Unknown  Account",
                  "may not impersonate");
          assertThat(result.exitCode()).isEqualTo(3);
        });
  }

  @Test
  void nodesThatCanTakeNoRunnerAreNamed() {
    var power = new Machine("n3", 2);
    power.labels.put("kubernetes.io/arch", "ppc64le");
    admin.resource(power.node(1)).create();
    kubectl("taint", "node", "n2", "team=ml:NoSchedule");
    assertThat(doctor.ask().ok())
        .contains(
            "Warning  Nodes", "1 of 3 nodes", "n2: it has the taint team=ml", "n3: it is ppc64le");

    kubectl("cordon", "n1");
    isNotReady("0 of 3 nodes", "n1 is cordoned");

    kubectl("uncordon", "n1");
    kubectl("taint", "node", "n2", "team-");
    kubectl("delete", "node", "n3");
  }

  @Test
  void valuesThatChooseNoNodeAreNamed() {
    helm("upgrade", "--set=runner.resourceName=example.com/misspelt");
    isNotReady(
        "No node offers the resource example.com/misspelt", "on offer: " + Machine.RDMA_RESOURCE);
    helm("upgrade", "--set=runner.nodeSelector.pool=gpu");
    isNotReady("runner.nodeSelector is {pool=gpu}");
    helm("upgrade");
  }

  private static Check benchmarksAt(InstantSource clock) {
    return new Doctor(admin, Optional.empty(), "any", clock)
        .runChecks().stream()
            .filter(check -> check.name().equals("Benchmarks"))
            .findFirst()
            .orElseThrow();
  }

  /** Admission and RBAC learn of a change through a watch. */
  private static void isReady() {
    Eventually.holds(() -> assertThat(doctor.ask().ok()).contains("The cluster is ready"));
  }

  private static void isNotReady(String... words) {
    Eventually.holds(
        () -> {
          Command.Result result = doctor.ask();
          assertThat(result.out())
              .as(result.err())
              .contains(words)
              .contains("is not ready for a benchmark");
          assertThat(result.exitCode()).isOne();
        });
  }

  private static void helm(String verb, Object... flags) {
    controlPlane
        .asAdmin(Command.of("helm", verb, "rdmabench", "helm/rdmabench", "--namespace=rdmabench"))
        .with("--set=image.registry=registry.example.com")
        .with(flags)
        .run()
        .ok();
  }

  private static void kubectl(Object... arguments) {
    controlPlane.kubectl(arguments).run().ok();
  }
}
