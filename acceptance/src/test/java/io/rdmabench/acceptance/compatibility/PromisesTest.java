package io.rdmabench.acceptance.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.model.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Nothing that a release offered has gone, changed its type or become narrower. */
class PromisesTest {
  private static final String SPEC = "/spec/versions/0/schema/openAPIV3Schema/properties/spec";
  private static final Path CRD =
      ReleaseBaseline.CHART.resolve("crds/rdmabenchmarks.rdmabench.io-v1.yml");

  static Stream<ReleaseBaseline> baselines() {
    return ReleaseBaseline.all();
  }

  @ParameterizedTest
  @MethodSource("baselines")
  void theCrdsAndTheChartTakeAllThatTheyTook(ReleaseBaseline baseline) {
    assertThat(ReleaseBaseline.schemasIn(baseline.folder()))
        .hasSizeGreaterThan(2)
        .allSatisfy(
            schema ->
                assertThat(
                        SchemaChanges.breaking(
                            ReleaseBaseline.read(baseline.folder().resolve(schema)),
                            ReleaseBaseline.read(ReleaseBaseline.CHART.resolve(schema))))
                    .isEmpty());
  }

  @ParameterizedTest
  @MethodSource("baselines")
  void everyNameIsStillThere(ReleaseBaseline baseline) throws IOException {
    List<String> promised = Files.readAllLines(baseline.names());
    Set<String> offered = PublicNames.all();

    assertThat(promised).filteredOn(name -> !offered.contains(name)).isEmpty();
    // One of each kind, so that none is collected in vain.
    assertThat(promised)
        .contains(
            "command import cvs",
            "flag run --peer VALUE",
            "flag report --output=html",
            "exit Failed 1",
            "exit bad-input 2",
            "reason SlowPort",
            "csv test",
            "json report .measurements[].bandwidthGbps.mean number",
            "json compare .phase = Failed",
            "metric rdmabench_node_verdict label node",
            "metric rdmabench_operator_reconciliations_total counter",
            "metric rdmabench_host_port_bytes_total counter")
        .doesNotContain("flag validate --output=html");
  }

  /** Each row sets one keyword of today's CRD, or with no value removes it. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          /properties                       | timeout   |                      | spec.timeout is gone
          /properties/cancel                | type      | "string"             | spec.cancel has another type
          /properties/mode                  | enum      | ["Measure"]          | spec.mode no longer takes Inspect
          /properties/tests                 | maxItems  | 31                   | spec.tests has a tighter maxItems
          /properties/rails/items/properties/dscp | minimum | 1                | spec.rails[].dscp has a tighter minimum
          /properties/timeout               | pattern   | "s$"                 | spec.timeout has a new pattern
          /properties/nodes                 | required  | ["names"]            | spec.nodes now requires names
          /properties/nodes                 | x-kubernetes-validations | [{"rule": "false"}] | spec.nodes has the new rule false
          /properties/tests                 | maxItems  | 33                   |
          /properties/mode                  | enum      | ["Measure", "Inspect", "Soak"] |
          /properties                       | colour    | {"type": "string"}   |
          """)
  void aBreakingChangeIsNoticedAndAnAdditionIsNot(
      String place, String keyword, String value, String change) {
    JsonNode old = ReleaseBaseline.read(CRD);
    JsonNode changed = old.deepCopy();
    var schema = (ObjectNode) changed.at(SPEC + place);
    if (value == null) {
      schema.remove(keyword);
    } else {
      schema.set(keyword, Json.read(value, JsonNode.class));
    }

    assertThat(SchemaChanges.breaking(old, changed))
        .isEqualTo(change == null ? List.of() : List.of("v1alpha1." + change));
  }

  @Test
  void aChartValueThatGoesIsNoticed() {
    JsonNode old = ReleaseBaseline.read(ReleaseBaseline.CHART.resolve("values.schema.json"));
    JsonNode changed = old.deepCopy();
    changed.withObject("/properties/image/properties").remove("tag");

    assertThat(SchemaChanges.breaking(old, changed)).containsExactly("values.image.tag is gone");
  }
}
