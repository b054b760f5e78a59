package io.rdmabench.acceptance.hosts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rdmabench.acceptance.Command;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs under a real slurmctld and slurmd, and the recipes of examples/slurm. */
@Tag("programs")
class SlurmHostsTest {
  private static final String BATCH_SCRIPT = "/shared/examples/slurm/fabric.sbatch";

  @BeforeAll
  static void up() {
    Hosts.command("up").run().ok();
    // With ssh off the PATH, only srun can reach the nodes.
    Hosts.ALL.forEach(
        host -> Hosts.sh(host, "mv /usr/bin/ssh /usr/local/bin/; ln -s /shared/rdmabench /opt/"));
  }

  @AfterAll
  static void down() {
    Hosts.command("down").run().ok();
  }

  @AfterEach
  void restore() {
    Hosts.ALL.forEach(
        host -> Hosts.sh(host, "echo '#!/bin/sh' | tee /etc/slurm/prolog >/etc/slurm/task-prolog"));
    Hosts.sh(
        "login",
        "scancel --partition all; for node in $(sinfo -hN -t drain -o %N); do scontrol update"
            + " NodeName=$node State=RESUME; done");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-N 3 --ntasks-per-node 2", "-N 1 : -N 2 --exclusive"})
  void theNodesOfAnAllocationAreMeasured(String allocation) {
    Report report =
        Hosts.asUser("env", "SLURM_LABELIO=1", "salloc")
            .with((Object[]) allocation.split(" "))
            .with("rdmabench", "run", "--slurm", "-o", "json", "-f", Hosts.file(Hosts.VERBS))
            .run()
            .report();

    assertThat(report.phase()).as(report.message()).isEqualTo(Phase.Passed);
    assertThat(Hosts.measuredNodes(report)).hasSize(3);
  }

  @Test
  void listedNodesOfTheJobAreReachedWithSrunEvenFromAJobStep() {
    String out =
        Hosts.asUser(
                "salloc",
                "-w",
                "host[1-3]",
                "--exclusive",
                "srun",
                "-N1",
                "-n1",
                "rdmabench",
                "inspect",
                "--hosts",
                "host[2-3]")
            .run()
            .ok();

    assertThat(out).contains("Passed: 2 ports on 2 nodes inspected");
  }

  @Test
  void scancelLeavesNothingAndDrainsNothing() {
    String job = submit(Hosts.asUser(), "host[1-2]", Hosts.ENDLESS_STORAGE);
    Hosts.awaitProcess("host1", "--time_based");
    Hosts.awaitProcess("host2", "--time_based");
    assertThat(Hosts.testDirectories()).hasSize(2);

    Hosts.asUser("scancel", job).run().ok();

    Hosts.awaitNothingLeftOn(Hosts.ALL);
    Report report = report(job);
    assertThat(report.phase()).isIn(Phase.Cancelled, Phase.Error);
    assertThat(Hosts.findings(report, Reason.StorageLeftBehind)).isEmpty();
    assertThat(drained()).isEmpty();
  }

  @Test
  void aKilledStartingProcessLeavesNothingInAnAllocationThatGoesOn() {
    String command =
        "rdmabench run --slurm -f %s; exec sleep 600".formatted(Hosts.file(Hosts.ENDLESS_STORAGE));
    try (var _ = Hosts.asUser("salloc", "-w", "host[1-2]", "sh", "-c", command).start()) {
      Hosts.awaitProcess("host1", "--time_based");
      Hosts.awaitProcess("host2", "--time_based");

      Hosts.sh("login", "kill -KILL $(pgrep -u tester java)");

      Hosts.awaitNothingLeftOn(List.of("host1", "host2"));
      await().atMost(Hosts.TIMEOUT).until(() -> !Hosts.processes("login").contains("srun"));
      Hosts.sh("login", "kill $(pgrep -u tester -x sleep)");
    }
  }

  @Test
  void theBatchScriptDrainsAFaultyNodeAndNoneAfterAnError() {
    Hosts.sh("host2", "echo 'echo export PACED_PORT_STATE=1' >>/etc/slurm/task-prolog");
    Hosts.sh(
        "host3", "echo 'echo export RDMABENCH_JAVA_OPTS=-XX:NoSuchFlag' >>/etc/slurm/task-prolog");

    String error = submit(Hosts.command("on", "login"), "host[1,3,4]", Hosts.VERBS);
    assertThat(report(error).phase()).isEqualTo(Phase.Error);
    assertThat(drained()).isEmpty();

    String failed = submit(Hosts.command("on", "login"), "host[1-4]", Hosts.VERBS);
    assertThat(report(failed).phase()).isEqualTo(Phase.Failed);
    assertThat(drained()).matches("host2 rdmabench PortDown: host2/paced0 [^\n]+");
  }

  @Test
  void theHealthCheckAsAPrologDrainsANodeWhosePortIsDownAndNotOneWithoutASubnetManager() {
    Map.of("host1", 4, "host2", 2, "host3", 1)
        .forEach(
            (host, state) ->
                Hosts.sh(
                    host,
                    "echo 'PACED_PORT_STATE=%d exec /shared/examples/slurm/health-check' >>/etc/slurm/prolog"
                        .formatted(state)));

    assertThat(Hosts.asUser("srun", "-w", "host[1-2]", "hostname").run().ok().lines())
        .containsExactlyInAnyOrder("host1", "host2");
    assertThat(drained()).isEmpty();

    assertThat(Hosts.asUser("srun", "-w", "host3", "hostname").run().out()).isEmpty();
    await()
        .atMost(Hosts.TIMEOUT)
        .untilAsserted(
            () -> assertThat(drained()).startsWith("host3 rdmabench PortDown: host3/paced0"));
  }

  @Test
  void theHealthCheckDrainsANodeWhoseListedDeviceIsDownAndNoneForAMisspeltName() {
    String check = "PACED_PORT_STATE=%d RDMABENCH_DEVICES='%s' /shared/examples/slurm/health-check";
    Hosts.sh("host1", check.formatted(4, "paced0"));
    Hosts.sh("host2", check.formatted(1, "paced0"));
    Hosts.sh("host3", check.formatted(4, "paced0 pace1"));

    assertThat(drained()).matches("host2 rdmabench PortDown: host2/paced0 [^\n]+");
  }

  @Test
  void theCommandThatAFailedRunEndsWithAsksForItsOwnNodesAfterTheJobHasEnded() {
    Hosts.sh("host2", "echo 'echo export PACED_PORT_STATE=1' >>/etc/slurm/task-prolog");
    Command.Result first =
        Hosts.asUser(
                "salloc", "-Q", "-N4", "rdmabench", "run", "--slurm", "-f", Hosts.file(Hosts.VERBS))
            .run();

    Command.Result unchanged = Hosts.runLastLineOf(first);
    assertThat(unchanged.err()).contains("Asking Slurm for host2, host1");
    assertThat(unchanged.out()).contains("Still failing: host2/paced0.");
    assertThat(unchanged.exitCode()).isOne();

    Hosts.sh("host2", "echo '#!/bin/sh' >/etc/slurm/task-prolog");
    assertThat(Hosts.runLastLineOf(unchanged).ok()).endsWith("Fixed: host2/paced0.\n");
  }

  @Test
  void aNodeThatIsStillDrainedIsMeasuredAgainOverSsh() {
    Hosts.sh("host2", "echo 'echo export PACED_PORT_STATE=1' >>/etc/slurm/task-prolog");
    String job = submit(Hosts.command("on", "login"), "host[1-4]", Hosts.VERBS);
    assertThat(report(job).phase()).isEqualTo(Phase.Failed);
    assertThat(drained()).startsWith("host2 ");

    // The fault is in Slurm's prolog, so over ssh it is gone.
    Command.Result rerun =
        Hosts.asUser("env", "PATH=/shared/rdmabench/bin:/usr/local/bin:/usr/bin")
            .with("rdmabench", "rerun", "/shared/scratch/rdmabench-%s.json".formatted(job))
            .with("--failed", "--hosts", "host[1-4]")
            .run();

    assertThat(rerun.ok()).endsWith("Fixed: host2/paced0.\n");
  }

  /** Submits the batch script as that user, and returns the job's ID. */
  private static String submit(Command asUser, String nodes, String spec) {
    return asUser
        .with("sbatch", "--parsable", "--chdir", "/shared/scratch", "-w", nodes)
        .with(BATCH_SCRIPT, "-f", Hosts.file(spec))
        .run()
        .ok()
        .strip();
  }

  /** Waits for the end of a job of the batch script. */
  private static Report report(String job) {
    await()
        .atMost(Hosts.TIMEOUT)
        .pollInterval(Duration.ofSeconds(1))
        .until(() -> Hosts.sh("login", "squeue -h -j " + job).isEmpty());
    return Json.read(
        Hosts.sh("login", "cat /shared/scratch/rdmabench-%s.json".formatted(job)), Report.class);
  }

  private static String drained() {
    return Hosts.sh("login", "sinfo -hN -t drain -o '%N %E'");
  }
}
