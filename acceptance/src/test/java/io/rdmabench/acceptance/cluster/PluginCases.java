package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.InProcess;
import io.rdmabench.acceptance.InstalledLauncher;
import io.rdmabench.acceptance.Specs;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.ResultTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The commands that use a cluster. All but one case run them in this process, which spares a JVM's
 * start for each.
 */
class PluginCases extends Cases {
  @TempDir Path folder;

  @Test
  void aRunIsSubmittedRepeatedAndComparedAfterAPortGotSlow() throws IOException {
    Machine slow = nodes(4).get(2);
    Command.Result first = plugin("submit", "-f", file(), "-o", "json");
    slow.slowDevices.put("mlx5_1", 0.5);
    Command.Result second = plugin("rerun", id);
    Path saved = Files.writeString(folder.resolve("first.json"), first.ok());
    Command.Result compared =
        plugin("compare", saved, "rdmabenchmark.rdmabench.io/" + id + "-rerun-1");

    assertThat(first.report().measurements()).filteredOn(each -> !each.retest()).hasSize(48);
    assertThat(first.report().hosts()).extracting(Host::node).hasSize(4).contains(slow.name);
    assertThat(first.report().marks()).isNotEmpty();
    assertThat(first.err())
        .contains("Created the benchmark " + id, "0:00 Queued")
        .doesNotContain("\u001b", "\r");
    assertThat(second.exitCode()).isOne();
    assertThat(second.out()).contains("SlowPort", slow.name + "/mlx5_1");
    assertThat(compared.exitCode()).isOne();
    assertThat(compared.out())
        .containsPattern(slow.name + "/mlx5_1 .* \\(-(49|50|51)%\\)")
        .endsWith("Failed: %s/mlx5_1 got slower.%n".formatted(slow.name));
    assertThat(plugin("compare", id, saved).ok()).endsWith("Passed: Nothing got slower.\n");
    assertThat(plugin("compare", id, id + "-rerun-1", "--bandwidth-tolerance=60%").exitCode())
        .isZero();
    assertThat(plugin("report", id + "-rerun-1", "--exit-code").exitCode()).isOne();
    assertThat(plugin("rerun", id + "-rerun-1", "--no-wait").ok()).isEqualTo(id + "-rerun-2\n");
    assertRefused(plugin("submit", "-f", file()), "already a benchmark called " + id, "rerun");
  }

  @Test
  void theChartsReaderGetsTheWholeReportAndNothingMore() throws IOException {
    List<Machine> nodes = nodes(2);
    String submitted = plugin("submit", "-f", file(), "-o", "json", "--as", "submitter").ok();
    Path zip = folder.resolve("report.zip");

    assertThat(plugin("--as", "reader", "report", id, "-o", "zip", "--output-file", zip).ok())
        .startsWith("Passed: ");
    assertThat(plugin("report", "-f", zip, "-o", "json").ok()).isEqualTo(submitted);
    assertThat(Json.read(submitted, Report.class).rdmabenchVersion())
        .matches("[0-9]+\\.[0-9]+\\..+");
    try (var entries = new ZipFile(zip.toFile())) {
      assertThat(entries.stream().map(ZipEntry::getName))
          .contains("report.html", "benchmark.yaml", "logs/" + nodes.getFirst().name + ".log");
    }
    assertThat(plugin("rerun", id, "--as", "reader"))
        .satisfies(
            refused -> {
              assertThat(refused.err()).contains("cannot create", "access.submitters");
              assertThat(refused.exitCode()).isEqualTo(3);
            });
    assertThat(plugin("report", id, "--as", "stranger").err())
        .contains("cannot get", "access.readers");
    assertThat(plugin("doctor", "--as", "reader").out())
        .contains("Unknown  Operator", "You may not start benchmarks.");
  }

  @Test
  void aCancelledRunKeepsItsFiguresAndCanBeRunAgain() throws IOException {
    Machine node = nodes(2).getFirst();
    node.stalls = true;
    Command.Result impatient = plugin("submit", "-f", file(), "--timeout", "1s");
    node.awaitStall();

    assertThat(impatient.exitCode()).isEqualTo(3);
    assertThat(impatient.err()).contains("had not ended after 1s", "cancel " + id);
    assertThat(plugin("report", id).err()).contains("it has not ended");
    assertThat(plugin("cancel", id).ok()).startsWith(id + ": Cancelled after");
    assertThat(plugin("report", id, "-o", "json").report())
        .satisfies(
            report -> {
              assertThat(report.phase()).isEqualTo(Phase.Cancelled);
              assertThat(report.measurements()).isNotEmpty();
            });
    assertThat(plugin("cancel", id).ok()).contains("had already ended: Cancelled");
    node.stalls = false;
    assertThat(plugin("rerun", id, "--name", id + "-again", "-o", "junit").ok())
        .contains("<testsuites", "failures=\"0\"");
  }

  @Test
  void theReportOfARunUnderWayLeavesOutANodeThatBecameBusy() {
    List<Machine> nodes = nodes(4);
    Machine taken = nodes.getFirst();
    nodes.forEach(node -> node.stalls = true);
    Submission run = submit("");
    taken.awaitStall();
    startJob(taken, "nvidia.com/gpu");

    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> {
              Report report = plugin("report", run.name(), "-o", "json").report();
              assertThat(report.phase()).isEqualTo(Phase.Running);
              assertThat(ResultTable.of(report).series())
                  .flatExtracting(ResultSeries::rows)
                  .filteredOn(row -> row.client().node().equals(taken.name))
                  .extracting(PairResult::grade)
                  .containsOnly(Grade.Busy);
            });
  }

  @Test
  void aReportWhoseResultsWereDeletedSaysSo() {
    nodes(2);
    Submission run = submit("");
    run.reaches(Phase.Passed);
    cluster.admin().resource(run.storedResults().getFirst()).delete();
    Command.Result report = plugin("report", run.name());

    assertThat(report.err()).contains("cut short: 6 of its 12 measurements are left");
    assertThat(report.out()).isEmpty();
    assertThat(report.exitCode()).isEqualTo(3);
  }

  @Test
  void whatDoesNotExistIsBadInput() throws IOException {
    Path unknownNode =
        Files.writeString(
            folder.resolve("unknown.yaml"), Specs.resource(id, "nodes: {names: [nowhere]}"));
    Command.Result submitted = plugin("submit", "-f", unknownNode);

    assertThat(submitted.out()).contains("no node called nowhere");
    assertThat(submitted.exitCode()).isEqualTo(2);
    for (String command : List.of("report", "rerun", "cancel")) {
      assertRefused(plugin(command, "fabirc"), "no benchmark called \"fabirc\". The cluster has: ");
    }
    assertRefused(plugin("compare", id, "Not a name"), "no benchmark called");
    assertRefused(
        plugin("report", id, "--context", "prod"), "no context called \"prod\". It has: test.");
    assertRefused(plugin("report", id, "--user", "nobody"), "no user called \"nobody\"");
    assertThat(plugin("report", id, "--token", "wrong").err())
        .contains("does not accept your credentials");
  }

  /** Through the real launcher, under the names that scripts/dist gives it. */
  @Test
  void kubectlFindsThePluginAndItsCompletion() throws IOException {
    Path bin = InstalledLauncher.in(folder).getParent();
    Files.createSymbolicLink(bin.resolve("kubectl-rdmabench"), Path.of("rdmabench"));
    Files.createSymbolicLink(bin.resolve("kubectl_complete-rdmabench"), Path.of("rdmabench"));
    String path = bin + ":" + System.getenv("PATH");
    String name = submitSpec("nodes: {names: [nowhere]}").name();

    assertThat(
            cluster
                .controlPlane()
                .kubectl("rdmabench", "report", "--help")
                .env("PATH", path)
                .run()
                .ok())
        .startsWith("Usage: kubectl rdmabench report");
    assertRefused(
        cluster.controlPlane().kubectl("rdmabench", "report", "fabirc").env("PATH", path).run(),
        "no benchmark called");
    assertThat(
            cluster
                .controlPlane()
                .kubectl("__complete", "rdmabench", "report", id + "-")
                .env("PATH", path)
                .run()
                .ok()
                .lines())
        .containsExactly(name, ":4");
  }

  private Path file() throws IOException {
    return Files.writeString(
        folder.resolve("benchmark.yaml"),
        Specs.resource(id, "nodes: {selector: {matchLabels: {case: %s}}}".formatted(id)));
  }

  private Command.Result plugin(Object... arguments) {
    return InProcess.run(
        Stream.concat(
                Stream.of(arguments),
                Stream.of("--kubeconfig", cluster.controlPlane().adminKubeconfig()))
            .toArray());
  }

  private static void assertRefused(Command.Result result, String... words) {
    assertThat(result.err()).startsWith("error: ").contains(words);
    assertThat(result.out()).isEmpty();
    assertThat(result.exitCode()).isEqualTo(2);
  }
}
