package io.rdmabench.acceptance.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.rdmabench.acceptance.InProcess;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.RunnerLog;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.GradedPairs;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.results.Thresholds;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.model.topology.SubnetSurvey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What each release stored or saved still opens whole. */
class OldDataTest {
  /** The roles that are kept after a run. */
  private static final Map<Role, Class<?>> STORED =
      Map.of(
          Role.CHECKPOINT,
          RunCheckpoint.class,
          Role.STATE,
          RunnerState.class,
          Role.RESULTS,
          Outcome.class,
          Role.STORAGE,
          StorageOutcome.class,
          Role.SURVEY,
          SubnetSurvey.class,
          Role.THRESHOLDS,
          Thresholds.class,
          Role.GRADES,
          GradedPairs.class,
          Role.NODE_SUMMARIES,
          NodeSummary.class,
          Role.FINDINGS,
          Finding.class,
          Role.LOGS,
          RunnerLog.class);

  /** A finding gives one figure for the port, and each of its pairs has noise of its own. */
  private static final Offset<Double> NOISE_PERCENT = Offset.offset(2.0);

  static Stream<ReleaseBaseline> baselines() {
    return ReleaseBaseline.all();
  }

  /** The paths at which the newer tree lacks what the older held. */
  private static Stream<String> lost(String path, JsonNode old, JsonNode now) {
    if (old.isObject() && now.isObject()) {
      return old.propertyStream()
          .flatMap(
              field ->
                  lost(path + "." + field.getKey(), field.getValue(), now.path(field.getKey())));
    } else if (old.isArray() && now.isArray() && old.size() == now.size()) {
      return IntStream.range(0, old.size())
          .boxed()
          .flatMap(i -> lost(path + "[" + i + "]", old.get(i), now.get(i)));
    }
    boolean same =
        old.isNumber() && now.isNumber() ? old.asDouble() == now.asDouble() : old.equals(now);
    return same ? Stream.empty() : Stream.of(path);
  }

  private static Stream<String> lostOnReading(JsonNode old, Class<?> type) {
    return lost(
        type.getSimpleName(),
        old,
        Json.read(Json.write(Json.read(old.toString(), type)), JsonNode.class));
  }

  @ParameterizedTest
  @MethodSource("baselines")
  void theResourceIsReadWholeAndIsStillValid(ReleaseBaseline baseline) {
    JsonNode resource = ReleaseBaseline.read(baseline.storedRun()).at("/items/0");

    assertThat(lostOnReading(resource, RdmaBenchmark.class)).isEmpty();
    InProcess.run("validate", "-f", baseline.storedRun()).ok();
  }

  @ParameterizedTest
  @MethodSource("baselines")
  void everyStoredDocumentIsReadWhole(ReleaseBaseline baseline) {
    var roles = new HashSet<Role>();
    ReleaseBaseline.read(baseline.storedRun())
        .get("items")
        .valueStream()
        .skip(1)
        .map(item -> Json.MAPPER.convertValue(item, ConfigMap.class))
        .forEach(
            stored -> {
              String label = stored.getMetadata().getLabels().get(RunRef.ROLE_LABEL);
              Role role =
                  Stream.of(Role.values())
                      .filter(each -> each.label().equals(label))
                      .findAny()
                      .orElseThrow();
              List<JsonNode> documents = Chunk.in(stored).read(JsonNode.class);
              assertThat(documents)
                  .isNotEmpty()
                  .allSatisfy(
                      document -> assertThat(lostOnReading(document, STORED.get(role))).isEmpty());
              roles.add(role);
            });

    assertThat(roles)
        .contains(
            Role.CHECKPOINT,
            Role.STATE,
            Role.RESULTS,
            Role.STORAGE,
            Role.THRESHOLDS,
            Role.NODE_SUMMARIES,
            Role.FINDINGS);
  }

  @ParameterizedTest
  @MethodSource("baselines")
  void theStoredRunGivesTheReportThatItGaveThen(ReleaseBaseline baseline, @TempDir Path folder)
      throws IOException {
    JsonNode stored = ReleaseBaseline.read(baseline.storedRun());
    try (var cluster = new ReplayedCluster(stored)) {
      String now =
          InProcess.run(
                  "report",
                  stored.at("/items/0/metadata/name").asText(),
                  "-o",
                  "json",
                  "--kubeconfig",
                  cluster.kubeconfigIn(folder))
              .ok();

      assertThat(lost("", ReleaseBaseline.read(baseline.report()), Json.read(now, JsonNode.class)))
          .isEmpty();
    }
  }

  @ParameterizedTest
  @MethodSource("baselines")
  void theSavedReportIsReadWholePrintedAndCompared(ReleaseBaseline baseline, @TempDir Path folder) {
    Path zip = folder.resolve("every-format.zip");
    InProcess.run("report", "-f", baseline.report(), "-o", "zip", "--output-file", zip).ok();
    JsonNode old = ReleaseBaseline.read(baseline.report());

    assertThat(
            List.of(old.get("measurements"), old.get("storageMeasurements"), old.get("findings")))
        .noneMatch(JsonNode::isEmpty);
    assertThat(
            lost(
                "",
                old,
                Json.read(InProcess.run("report", "-f", zip, "-o", "json").ok(), JsonNode.class)))
        .isEmpty();
    assertThat(InProcess.run("compare", baseline.report(), zip).ok())
        .contains("Nothing got slower");
  }

  @ParameterizedTest
  @MethodSource("baselines")
  void theSavedReportsGradesAgreeWithItsFindings(ReleaseBaseline baseline) {
    Report report = Json.read(ReleaseBaseline.read(baseline.report()).toString(), Report.class);
    Finding slowPort = report.findings().getFirst();
    double statedPercent =
        Double.parseDouble(slowPort.message().replaceFirst(".*? at (\\d+)% .*", "$1"));

    assertThat(ResultTable.of(report).headline(slowPort.test()).orElseThrow().rows())
        .anyMatch(row -> row.grade() == Grade.Slow)
        .allSatisfy(
            row -> {
              boolean blamed = row.pair().nodes().contains(slowPort.node());
              assertThat(row.grade()).isEqualTo(blamed ? Grade.Slow : Grade.Ok);
              assertThat(100 * row.score()).isCloseTo(blamed ? statedPercent : 100, NOISE_PERCENT);
            });
  }

  @Test
  void aFieldThatIsNoLongerKnownOrChangesItsTypeIsNoticed() {
    JsonNode old =
        Json.read(
            "{\"severity\": \"Info\", \"reason\": \"a\", \"message\": \"b\", \"remedy\": \"c\","
                + " \"since\": 1, \"port\": \"1\"}",
            JsonNode.class);

    assertThat(lostOnReading(old, Finding.class)).containsExactly("Finding.since", "Finding.port");
  }
}
