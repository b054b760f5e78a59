package io.rdmabench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.cli.host.HostMetrics;
import io.rdmabench.cli.output.HostsUsageText;
import io.rdmabench.cli.output.ResourceUsageText;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.host.system.SystemFiles;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResourceUsageTextTest {
  private static final ResourceUsage.Pod POD = new ResourceUsage.Pod("0b1c", "jobs", "train-0");
  private static final ResourceUsage USAGE =
      new ResourceUsage(
          "mlx5_0",
          new ResourceUsage.ResourceCounts(41, 3, 2, 3),
          new ResourceUsage.ResourceCounts(131072, 100, 200, 300),
          List.of(
              new ResourceUsage.QueuePairs("GSI", "RTS", 1),
              new ResourceUsage.QueuePairs("RC", "RTS", 40)),
          List.of(
              new ResourceUsage.Owner(
                  "a\"b\n\033",
                  70,
                  false,
                  POD,
                  null,
                  new ResourceUsage.ResourceCounts(30, 1, 1, 1)),
              new ResourceUsage.Owner(
                  "a\"b\n\033",
                  71,
                  false,
                  POD,
                  null,
                  new ResourceUsage.ResourceCounts(10, 1, 1, 1)),
              new ResourceUsage.Owner(
                  "ib_core", null, true, null, null, new ResourceUsage.ResourceCounts(1, 1, 0, 1))),
          0);

  private static String scrape(Path root, Supplier<List<ResourceUsage>> usage) throws IOException {
    var text = new StringWriter();
    io.prometheus.client.exporter.common.TextFormat.write004(
        text,
        Collections.enumeration(new HostMetrics(new SystemFiles(root), "n", usage).collect()));
    return text.toString().replace("node=\"n\",device=\"mlx5_0\",", "");
  }

  @Test
  void textShowsUseAgainstLimitsAndOwners() {
    assertThat(ResourceUsageText.of(List.of(USAGE)))
        .containsPattern("queue pairs +41 +131072 +1 GSI in RTS, 40 RC in RTS")
        .containsPattern(" 70 +jobs/train-0 +30 +1 +1 +1")
        .contains("[ib_core]")
        .doesNotContain("\033")
        .hasLineCount(10);
  }

  @Test
  void metricsSumAProgramsProcessesAndSayWhatIsUnknown(@TempDir Path root) throws IOException {
    HostTree.of(root, 1)
        .files(HostTree.port(0) + "/counters", "link_downed=255", "symbol_error=N/A");
    assertThat(scrape(root, () -> List.of(USAGE)))
        .contains(
            "rdmabench_host_resources{resource=\"queue_pair\",} 41.0",
            "rdmabench_host_resources_limit{resource=\"memory_region\",} 200.0",
            "rdmabench_host_queue_pairs{type=\"RC\",state=\"RTS\",} 40.0",
            "owner=\"a\\\"b\\n\033\",owner_namespace=\"jobs\",owner_pod=\"train-0\",} 40.0",
            "rdmabench_host_port_bytes_total{port=\"1\",direction=\"sent\",} 4000.0",
            "rdmabench_host_port_events_total{port=\"1\",counter=\"packet_seq_err\",kind=\"Loss\",}"
                + " 0.0",
            "rdmabench_host_port_counter_unknown{port=\"1\",counter=\"link_downed\",} 1.0")
        .doesNotContain("counter=\"symbol_error\",kind");
  }

  @Test
  void countersAreServedWhereTheKernelListsNoResources(@TempDir Path root) throws IOException {
    HostTree.of(root, 1);
    assertThat(
            scrape(
                root,
                () -> {
                  throw MeasurementException.setup("old kernel", "");
                }))
        .contains(
            "rdmabench_host_census_success{node=\"n\",} 0.0",
            "rdmabench_host_port_active{port=\"1\",} 1.0");
  }

  @Test
  void manyHostsAreSummedByHostAndByJob() {
    var rank =
        new ResourceUsage.Owner(
            "train", 9, false, null, "47", new ResourceUsage.ResourceCounts(64, 2, 1, 1));
    var inJob = new ResourceUsage("mlx5_1", rank.holds(), null, List.of(), List.of(rank), 0);
    var byNode = new LinkedHashMap<String, List<ResourceUsage>>();
    byNode.put("n1", List.of(USAGE, inJob));
    byNode.put("n2", List.of(inJob));

    assertThat(
            HostsUsageText.of(
                byNode,
                List.of(Reason.HostUnreachable.about(Subject.node("n3"), "n3 is away.\033"))))
        .containsPattern("n1 +2 +105 +5 +3 +4 +pod jobs/train-0, Slurm job 47\n")
        .containsPattern(
            "HOSTS\nSlurm job 47 +train +128 +4 +2 +2 +n1, n2\npod jobs/train-0 .* 40 ")
        .contains("[ib_core]", "HostUnreachable: n3 is away.")
        .doesNotContain("\033");
  }
}
