package io.rdmabench.acceptance.hosts;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.Specs;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.results.Report;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** The hosts of lab/hosts: login, from which each run starts, and host1 to host4. */
final class Hosts {
  static final List<String> ALL = List.of("login", "host1", "host2", "host3", "host4");
  static final Duration TIMEOUT = Duration.ofMinutes(3);

  /** What all hosts see as /shared. */
  static final Path SHARED = Path.of("/run/rdmabench-hosts/shared");

  /**
   * Two cores serve all hosts, so the figures vary. Small messages are not held against the
   * ceiling.
   */
  static final String VERBS =
      "tolerance: {bandwidth: 99%}, tests: [{messageSizes: [4Ki], duration: 200ms, verify: false}]";

  /** A first test that ends soon, and a second that the test interrupts. */
  static final String ENDLESS =
      "tolerance: {bandwidth: 99%}, tests: [{name: first, messageSizes: [4Ki], duration: 200ms,"
          + " verify: false}, {name: second, messageSizes: [4Ki], duration: 1h, verify: false}]";

  static final String ENDLESS_STORAGE =
      "storageTests: [{directory: {path: /shared/scratch}, size: 1Mi, duration: 1h, concurrency:"
          + " AllAtOnce, operations: [Read], profiles: [{}]}]";

  private Hosts() {}

  static Command command(Object... arguments) {
    return Command.of(Command.ROOT.resolve("lab/hosts"))
        .with(arguments)
        .timeout(Duration.ofMinutes(20));
  }

  /** A command of a user who is not root, on login. */
  static Command asUser(Object... words) {
    return command("as", "login").with(words);
  }

  static Command run(String spec, Object... arguments) {
    return asUser("rdmabench", "run", "-o", "json", "-f", file(spec)).with(arguments);
  }

  /** Runs the command that a text report ends with, as a shell takes it. */
  static Command.Result runLastLineOf(Command.Result report) {
    return asUser("sh", "-c", report.out().strip().lines().toList().getLast()).run();
  }

  /** Writes a resource where all hosts see it, and returns its path there. */
  static String file(String spec) {
    return write(UUID.randomUUID() + ".yaml", Specs.resource("test", "{" + spec + "}"));
  }

  static String write(String name, String text) {
    try {
      Files.writeString(SHARED.resolve(name), text);
      return "/shared/" + name;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs a script as root. It must succeed. */
  static String sh(String host, String script) {
    return command("on", host, "bash", "-ec", script).run().ok().strip();
  }

  /** Has a host forget all that a test did to it. */
  static void restart(String host) {
    command("power", "off", host).run().ok();
    command("power", "on", host).run().ok();
  }

  /** The command lines of the user's processes, without those that wait to be reaped. */
  static String processes(String host) {
    return sh(host, "ps -u tester -o stat=,args= | grep -v ^Z || true");
  }

  static void awaitProcess(String host, String program) {
    await()
        .atMost(TIMEOUT)
        .pollInterval(Duration.ofMillis(500))
        .until(() -> processes(host).contains(program));
  }

  static void awaitNothingLeftOn(List<String> hosts) {
    await()
        .atMost(TIMEOUT)
        .pollInterval(Duration.ofMillis(500))
        .untilAsserted(
            () ->
                assertThat(hosts)
                    .allSatisfy(host -> assertThat(processes(host)).as(host).isEmpty()));
    assertThat(testDirectories()).isEmpty();
  }

  /** Those that storage tests have made. */
  static List<String> testDirectories() {
    return List.of(
        SHARED
            .resolve("scratch")
            .toFile()
            .list((_, name) -> name.matches("rdmabench-\\p{XDigit}{12}")));
  }

  static List<Finding> findings(Report report, Reason reason) {
    return report.findings().stream().filter(finding -> Reason.of(finding) == reason).toList();
  }

  static Set<String> measuredNodes(Report report) {
    return report.measurements().stream()
        .flatMap(each -> Stream.of(each.client().node(), each.server().node()))
        .collect(toSet());
  }
}
