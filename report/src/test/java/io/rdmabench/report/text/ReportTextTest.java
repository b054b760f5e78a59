package io.rdmabench.report.text;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.analysis.SampleReports;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.Rendered;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReportTextTest {
  private static final String MEASUREMENT =
      """
      {"test": "write-bw", "messageSizeBytes": 1048576, "queuePairs": 4, "messagesPerSecond": 46000, "verified": true,
       "client": {"node": "n%d", "rail": "rail0", "device": "mlx5_0", "port": 1},
       "server": {"node": "n%d", "rail": "rail0", "device": "mlx5_0", "port": 1},
       "bandwidthGbps": {"mean": %3$d, "min": %3$d, "max": %3$d}, "route": {"mtuBytes": 4096}, "clientConditions": {},
       "settings": {"operation": "Write", "measure": "Bandwidth", "transport": "RC", "memory": {"type": "Host"}}}\
      """;

  @Test
  void aFewPairsAreEachListed() {
    assertThat(Rendered.text(report(ring(3))).lines())
        .contains(
            "  PAIR                    SIZE  QPS  Gb/s  WORST  BEST  MESSAGES  CPU",
            "  n1/mlx5_0 → n2/mlx5_0  1 MiB    4   190    190   190   46000/s   0%");
  }

  @Test
  void thousandsOfPairsAndFindingsFitOneScreenAndNameTheWorst() {
    ObjectNode json =
        Json.MAPPER.valueToTree(
            SampleReports.of(
                "tests: [{name: bw, messageSizes: [1Mi], queuePairs: [4]}]",
                1000,
                flow -> flow.client().equals("gpu-2") ? 0.5 : 1));
    IntStream.range(0, 2000).forEach(node -> finding(json, "n" + node, "Its MTU differs."));

    List<String> lines = Rendered.text(report(json)).lines().toList();

    assertThat(lines)
        .hasSizeLessThan(50)
        .allMatch(
            line -> line.length() <= (line.matches(".*\\S  \\S.*") ? 150 : 100),
            "is a row of a table, or is wrapped")
        .containsSubsequence(
            "   SIZE  QPS  PAIRS  MEDIAN Gb/s  LOWEST  HIGHEST  CEILING  THRESHOLD  MESSAGES",
            "  1 MiB    4   2000        385.6   192.8    385.6    397.5      337.9   45960/s",
            "  gpu-2/mlx5_0 → gpu-1/mlx5_0  rail0  1 MiB    4  192.8           50%  beyond"
                + " tolerance  192.8 (retest)");
    assertThat(lines)
        .anyMatch(line -> line.startsWith("Warning (MtuDiffers): 1995 more, on n5, n6"));
  }

  @Test
  void aWordThatIsLongerThanALineIsNotBroken() {
    ObjectNode json = ring(2);
    String path = "/sys".repeat(40);
    finding(json, "a", "Read " + path + " again.");

    assertThat(Rendered.text(report(json)).lines())
        .containsSequence("Warning (MtuDiffers): Read", "  " + path, "  again.", "  Raise it.");
  }

  @Test
  void textFromHostsCannotActOnTheTerminalOrForgeALine() {
    ObjectNode json = ring(2);
    json.withObject("/measurements/0/client").put("node", "a\u001b[2J\nPassed.");
    finding(json, "a", "b\u001b]0;title\u0007\r\u009b\nPassed.");

    String text = Rendered.text(report(json));

    assertThat(text)
        .doesNotContainPattern("[\\p{Cc}&&[^\\n]]")
        .contains("a\\x1b[2J\\x0aPassed./mlx5_0", "b\\x1b]0;title\\x07\\x0d\\x9b Passed.");
    assertThat(text.lines()).doesNotContain("Passed.");
  }

  /** The second pair is slow. */
  private static ObjectNode ring(int nodes) {
    return Json.read(
        "{\"phase\": \"Failed\", \"message\": \"Slow.\", \"hosts\": [], \"findings\": [], \"measurements\": [%s]}"
            .formatted(
                IntStream.range(0, nodes)
                    .mapToObj(
                        node ->
                            MEASUREMENT.formatted(node, (node + 1) % nodes, node == 1 ? 190 : 390))
                    .collect(joining(","))),
        ObjectNode.class);
  }

  private static void finding(ObjectNode report, String node, String message) {
    report
        .withArray("findings")
        .addObject()
        .put("severity", "Warning")
        .put("reason", "MtuDiffers")
        .put("node", node)
        .put("message", message)
        .put("remedy", "Raise it.");
  }

  private static Report report(ObjectNode json) {
    return Json.MAPPER.convertValue(json, Report.class);
  }
}
