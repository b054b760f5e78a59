package io.rdmabench.acceptance.hosts;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.Specs;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.storage.StorageMeasurement;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs over a real sshd, as a user who is not root, from a host that has no card. */
@Tag("programs")
class SshHostsTest {
  private final Set<String> changed = new HashSet<>();

  @BeforeAll
  static void up() {
    Hosts.command("up").run().ok();
    Hosts.sh("login", "rm /usr/lib/libibverbs.so.1");
  }

  @AfterAll
  static void down() {
    Hosts.command("down").run().ok();
  }

  @AfterEach
  void restore() {
    changed.forEach(Hosts::restart);
    Hosts.sh("login", "rm -f ~tester/.ssh/config");
  }

  @Test
  void aListedHostThatCannotLogInToItselfIsStillMeasured() {
    change("host1", "printf 'Host host1\\nPort 1\\n' >~tester/.ssh/config");

    Report report =
        Hosts.command(
                "as", "host1", "rdmabench", "run", "-o", "json", "-f", Hosts.file(Hosts.VERBS))
            .with("--hosts", "host[1-2]")
            .run()
            .report();

    assertThat(report.phase()).as(report.message()).isEqualTo(Phase.Passed);
    assertThat(Hosts.measuredNodes(report)).containsExactlyInAnyOrder("host1", "host2");
    Hosts.awaitNothingLeftOn(List.of("host1", "host2"));
  }

  @Test
  void aHostFileIsMeasuredThroughTheUsersConfigAndComparedWithABaseline() {
    change("host2", "sed -i '1i printf \"Welcome, and no line feed\"' ~tester/.bashrc");
    configure(
        "Host far",
        "HostName host4",
        "ProxyJump host1",
        "RequestTTY force",
        "RemoteCommand tmux attach");
    String hosts =
        Hosts.write(
            "hosts",
            "# two racks\r\n"
                + "host[1-2] slots=8 rack=a\r\n"
                + "root@host3:4 rack=b\r\n"
                + "far rack=b # an alias\r\n"
                + "host1\r\n");
    String spec =
        Hosts.VERBS
            + ", nodes: {topologyLabel: rack}, pattern: {type: AllPairs, scope: WithinGroup}";

    Command.Result result = Hosts.run(spec, "--hostfile", hosts).run();

    Report report = result.report();
    assertThat(report.phase()).as(report.message()).isEqualTo(Phase.Passed);
    assertThat(result.exitCode()).isZero();
    assertThat(report.measurements())
        .map(each -> each.client().node() + ">" + each.server().node())
        .containsExactlyInAnyOrder("host1>host2", "host2>host1", "host3>far", "far>host3");
    assertThat(Hosts.findings(report, Reason.LoginOutput))
        .map(Finding::node)
        .containsExactly("host2");
    assertThat(Hosts.findings(report, Reason.NotRoot))
        .singleElement()
        .extracting(Finding::message)
        .asString()
        .contains("host1, host2, far were");
    assertThat("rdmabench " + report.rdmabenchVersion())
        .isEqualTo(Hosts.asUser("rdmabench", "--version").run().ok().strip());
    assertThat(Hosts.ALL).allSatisfy(host -> assertThat(Hosts.processes(host)).isEmpty());

    List.of("host1", "host2")
        .forEach(host -> change(host, "sed -i '1i export PACED_GBPS=0.001' ~tester/.bashrc"));
    Report slower =
        Hosts.run(spec, "--hostfile", hosts, "--baseline", Hosts.write("before.json", result.out()))
            .run()
            .report();

    assertThat(slower.phase()).isEqualTo(Phase.Failed);
    assertThat(Hosts.findings(slower, Reason.BelowBaseline))
        .map(Finding::node)
        .isNotEmpty()
        .isSubsetOf("host1", "host2");
  }

  @Test
  void eachHostThatFailsHasItsCauseAndTheOthersAreMeasured() {
    change("host3", "rm ~tester/.ssh/authorized_keys; sed -i '1i sleep 600' ~root/.bashrc");
    change("host4", "echo 'echo Please log in as ubuntu.; exit 142' >~tester/.bashrc");
    configure(
        "Host stranger",
        "HostName host1",
        "GlobalKnownHostsFile /dev/null",
        "Host hung",
        "HostName host3",
        "User root",
        "Host closed",
        "HostName host1",
        "Port 23",
        "Host twin",
        "HostName host2");

    Command.Result result =
        Hosts.run(
                Hosts.VERBS,
                "--hosts",
                "host[1-4],nosuch,stranger,hung,closed,twin",
                "--peer-timeout",
                "15s")
            .run();

    Report report = result.report();
    Map<String, String> causes =
        report.findings().stream()
            .filter(Reason::preventsPass)
            .collect(toMap(Finding::node, Finding::message));
    assertThat(causes)
        .containsOnlyKeys("host3", "host4", "nosuch", "stranger", "hung", "closed", "twin");
    assertThat(causes.get("host3")).contains("asks for a password", "Permission denied");
    assertThat(causes.get("host4")).contains("status 142", "Please log in as ubuntu.");
    assertThat(causes.get("nosuch")).contains("does not resolve");
    assertThat(causes.get("stranger")).contains("host key is not known");
    assertThat(causes.get("hung")).contains("no answer for 15s");
    assertThat(causes.get("closed")).contains("Nothing listens");
    assertThat(causes.get("twin")).contains("same machine as host2");
    assertThat(Hosts.measuredNodes(report)).containsExactlyInAnyOrder("host1", "host2");
    assertThat(report.phase()).isEqualTo(Phase.Error);
    assertThat(result.exitCode()).isEqualTo(3);
    assertThat(Hosts.processes("login")).isEmpty();
    assertThat(Hosts.sh("login", "cat ~tester/.ssh/known_hosts 2>/dev/null || true"))
        .doesNotContain("stranger");
  }

  @Test
  void aListedHostThatTheSpecLeavesOutIsCountedInTheVerdict() {
    Report report =
        Hosts.run("mode: Inspect, nodes: {names: [host1, host2]}", "--hosts", "host[1-3]")
            .run()
            .report();

    assertThat(report.phase()).isEqualTo(Phase.Passed);
    assertThat(report.message()).contains("1 listed host was left out");
    assertThat(Hosts.findings(report, Reason.HostNotSelected))
        .map(Finding::node)
        .containsExactly("host3");
  }

  @Test
  void aRunInWhichNoHostAnswersSaysOnlyThat() {
    Report report = Hosts.run(Hosts.VERBS, "--hosts", "nosuch[1-2]").run().report();

    assertThat(report.findings())
        .map(Finding::reason)
        .containsExactly("HostUnreachable", "HostUnreachable");
    assertThat(report.phase()).isEqualTo(Phase.Error);
  }

  @Test
  void aJumpHostThatDropsConnectionsLosesNoHost() {
    change(
        "host1",
        "echo 'MaxStartups 1' >/etc/ssh/sshd_config.d/few.conf; kill -HUP $(cat /run/sshd.pid);"
            + " sleep 1");
    configure("Host host2 host3 host4", "ProxyJump host1");

    JsonNode list =
        Json.read(
            Hosts.asUser("rdmabench", "resources", "--hosts", "host[2-4]", "-o", "json").run().ok(),
            JsonNode.class);

    assertThat(list.get("items").findValuesAsText("node"))
        .containsExactly("host2", "host3", "host4");
    assertThat(Command.of("cat", "/run/rdmabench-hosts/logs/host1.log").run().ok())
        .contains("drop connection");
  }

  @Test
  void theReleaseIsCopiedOnceToAPrivateCacheAndAgainIfThatIsDamaged() {
    List.of("host1", "host2", "host3", "host4")
        .forEach(host -> change(host, "mount -t tmpfs hidden /shared/rdmabench"));
    String sharedHome =
        "install -d -o tester /shared/home ~tester/.cache; mount --bind /shared/home"
            + " ~tester/.cache";
    change("host1", sharedHome);
    change("host2", sharedHome);
    change(
        "host3",
        "mkdir ~tester/.cache; mount -t tmpfs -o size=8m,uid=tester,mode=755 small ~tester/.cache");
    change("host3", "sed -i '1i echo Quota: Connection refused to guests. >&2' ~tester/.bashrc");
    change("host4", "install -d -o tester -m 777 ~tester/.cache");
    String cache = "/shared/home/rdmabench-releases";
    Hosts.sh(
        "host1",
        "install -d -o tester %s; cd %1$s; touch -d '40 days ago' notes %s"
            .formatted(cache, "0".repeat(64)));
    long before = megabytesReceived();

    // These two go alone: if host3's copy came first and failed, both would take one.
    assertThat(inspect("host[1-2]").phase()).isEqualTo(Phase.Passed);
    long oneCopy = megabytesReceived() - before;
    assertThat(oneCopy).isBetween(50L, 150L);

    Report report = inspect("host[1-4]");

    assertThat(report.hosts()).map(Host::node).containsExactly("host1", "host2");
    assertThat(Hosts.findings(report, Reason.RunnerNotStarted))
        .satisfiesExactly(
            full -> assertThat(full.message()).contains("host3", "disk is full"),
            open ->
                assertThat(open.message())
                    .contains("host4", "others can write to /home/tester/.cache"));
    assertThat(Hosts.sh("host3", "find ~tester/.cache/rdmabench-releases -mindepth 1")).isEmpty();
    assertThat(Hosts.sh("host1", "stat -c %a " + cache)).isEqualTo("700");
    assertThat(Hosts.sh("host1", "ls " + cache)).contains("notes").doesNotContain("0".repeat(64));
    assertThat(megabytesReceived() - before).isCloseTo(oneCopy, within(5L));

    Hosts.sh("host1", "echo 'exit 9' >$(echo /shared/home/rdmabench-releases/*/lib/release)");
    assertThat(inspect("host[1-2]").phase()).isEqualTo(Phase.Passed);
    assertThat(megabytesReceived() - before).isCloseTo(2 * oneCopy, within(5L));
  }

  @Test
  void aHostThatLosesItsNetworkIsLostAndEndsItsOwnRunner() {
    String spec =
        Hosts.ENDLESS.replace("1h", "8s")
            + ", pattern: {type: Pairs, pairs: [{client: host1, server: host2}, {client: host3,"
            + " server: host4}]}";
    try (Command.Running run =
        Hosts.run(spec, "--hosts", "host[1-4]", "--peer-timeout", "10s").start()) {
      await().atMost(Hosts.TIMEOUT).until(() -> run.err().contains("Running 50%"));
      change("host3", "ip link set eth0 down");

      Report report = run.finish(Hosts.TIMEOUT).report();

      assertThat(report.phase()).isEqualTo(Phase.Error);
      assertThat(Hosts.findings(report, Reason.RunnerLost))
          .singleElement()
          .extracting(Finding::message)
          .asString()
          .contains("host3", "silent for 10s");
      assertThat(report.measurements())
          .map(each -> each.test() + " " + each.client().node())
          .containsExactlyInAnyOrder("first host1", "first host3", "second host1");
      await().atMost(Hosts.TIMEOUT).until(() -> !Hosts.processes("host3").contains("java"));
      Hosts.sh("host3", "ip link set eth0 up");
    }
  }

  @Test
  void ctrlCGivesAReportOfWhatWasMeasuredAndLeavesNothing() {
    Command command =
        Hosts.asUser(
            "setsid",
            "env",
            "--default-signal=INT",
            "rdmabench",
            "run",
            "-o",
            "json",
            "-f",
            Hosts.file(Hosts.ENDLESS),
            "--hosts",
            "host[1-2]");
    try (Command.Running run = command.start()) {
      await().atMost(Hosts.TIMEOUT).until(() -> run.err().contains("Running 25%"));
      assertThat(Hosts.ALL)
          .allSatisfy(
              host ->
                  assertThat(
                          Hosts.sh(
                              host,
                              "cat /proc/[0-9]*/{cmdline,environ} 2>/dev/null | tr '\\0' ' '"))
                      .as("a token")
                      .doesNotContainPattern("\\b\\p{XDigit}{32}\\b"));
      assertThat(Hosts.sh("login", "ss -Hltnp")).doesNotContain("java");
      // A terminal signals the whole process group.
      Hosts.sh("login", "kill -INT -- -$(pgrep -u tester java)");

      Command.Result result = run.finish(Hosts.TIMEOUT);

      assertThat(result.report().phase()).isEqualTo(Phase.Cancelled);
      // The second is kept too if it had run for a second.
      assertThat(result.report().measurements()).map(Measurement::test).containsOnlyOnce("first");
      assertThat(result.report().findings()).noneMatch(Reason::preventsPass);
      assertThat(result.exitCode()).isEqualTo(3);
      assertThat(Hosts.ALL).allSatisfy(host -> assertThat(Hosts.processes(host)).isEmpty());
    }
  }

  @Test
  void aSignalWhileAHostHangsStillGivesAReport() {
    try (Command.Running run = Hosts.run(Hosts.ENDLESS, "--hosts", "host[1-2]").start()) {
      await().atMost(Hosts.TIMEOUT).until(() -> run.err().contains("Running 25%"));
      List.of("host1", "host2").forEach(host -> change(host, "kill -STOP $(pgrep -u tester java)"));
      Hosts.sh("login", "kill $(pgrep -u tester java)");
      await().atMost(Hosts.TIMEOUT).until(() -> !run.out().isEmpty());
      List.of("host1", "host2").forEach(host -> change(host, "kill -CONT $(pgrep -u tester java)"));

      assertThat(run.finish(Hosts.TIMEOUT).report().measurements())
          .map(Measurement::test)
          .containsOnlyOnce("first");
    }
  }

  @Test
  void aStorageTestIsCleanedUpAfterItsRunnerOrTheStartingProcessIsKilled() {
    try (Command.Running run = Hosts.run(Hosts.ENDLESS_STORAGE, "--hosts", "host[1-2]").start()) {
      Hosts.awaitProcess("host1", "--time_based");
      Hosts.awaitProcess("host2", "--time_based");
      assertThat(Hosts.testDirectories()).hasSize(2);

      Hosts.sh("host2", "kill -KILL $(pgrep -u tester 'java|fio')");
      await().atMost(Hosts.TIMEOUT).until(() -> Hosts.testDirectories().size() == 1);
      assertThat(run.err()).contains("The runner on host2 was lost.");

      Hosts.sh("login", "kill -KILL $(pgrep -u tester java)");
      Hosts.awaitNothingLeftOn(Hosts.ALL);
    }
  }

  @Test
  void aStorageServerAmongTheHostsMeasuresItsOwnDisk() {
    String spec =
        "storageTests: [{directory: {path: /shared/scratch}, size: 1Mi, duration: 1s, concurrency:"
            + " AllAtOnce, operations: [Read], profiles: [{}], serverNode: host3, compare:"
            + " {serverDirectory: /home/tester}}]";
    // The paced device moves no data between hosts, which plain RDMA to the server would check.
    change("host3", "sed -i '1i export PACED_PORT_STATE=1' ~tester/.bashrc");

    Report report = Hosts.run(spec, "--hosts", "host[1-3]").run().report();

    assertThat(report.storageMeasurements())
        .allSatisfy(each -> assertThat(each.layers().serverDisk()).isNotNull())
        .map(StorageMeasurement::node)
        .containsExactlyInAnyOrder("host1", "host2");
  }

  @Test
  void theCommandThatAFailedRunEndsWithMeasuresItsSuspectAgain() {
    change("host2", "sed -i '1i export PACED_PORT_STATE=1' ~root/.bashrc");
    Command.Result first =
        Hosts.asUser("rdmabench", "run", "-f", "-", "--hosts", "host1,root@host2,host[3-4]")
            .input(Specs.resource("test", "{" + Hosts.VERBS + "}"))
            .run();
    assertThat(first.out()).contains("Suspects: host2/paced0 (PortDown).");

    Command.Result unchanged = Hosts.runLastLineOf(first);
    assertThat(unchanged.out()).as(unchanged.err()).contains("Still failing: host2/paced0.");
    assertThat(unchanged.exitCode()).isOne();

    // A peer that is down is passed over.
    change("host1", "rm ~tester/.ssh/authorized_keys");
    change("host2", "sed -i 1d ~root/.bashrc");
    assertThat(Hosts.runLastLineOf(unchanged).ok())
        .contains("on 3 nodes")
        .endsWith("Fixed: host2/paced0.\n");
  }

  private static Report inspect(String hosts) {
    return Hosts.asUser("rdmabench", "inspect", "-o", "json", "--hosts", hosts).run().report();
  }

  private static long megabytesReceived() {
    return Stream.of("host1", "host2")
            .mapToLong(
                host ->
                    Long.parseLong(Hosts.sh(host, "cat /sys/class/net/eth0/statistics/rx_bytes")))
            .sum()
        / 1_000_000;
  }

  private void change(String host, String script) {
    changed.add(host);
    Hosts.sh(host, script);
  }

  private static void configure(String... lines) {
    Hosts.asUser("tee", ".ssh/config").input(String.join("\n", lines) + "\n").run().ok();
  }
}
