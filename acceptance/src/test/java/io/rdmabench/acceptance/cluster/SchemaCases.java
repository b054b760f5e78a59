package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.Specs;
import io.rdmabench.crds.encoding.Json;
import java.io.File;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the API server does with the CRD alone. */
abstract class SchemaCases extends Cases {
  private static final String DRY_RUN = "--dry-run=server";

  @Test
  void everyExampleApplies() {
    // Under other names, since a case may have applied one for real.
    File[] examples =
        Command.ROOT.resolve("examples").toFile().listFiles((_, name) -> name.endsWith(".yaml"));
    assertThat(examples)
        .isNotEmpty()
        .allSatisfy(
            example ->
                cluster
                    .apply(
                        Files.readString(example.toPath())
                            .replaceAll("(?m)^  name: ", "  name: example-"),
                        DRY_RUN)
                    .ok());
  }

  @Test
  void aResourceWithNoSpecGetsAnEmptyOne() {
    String bare =
        "{apiVersion: rdmabench.io/v1alpha1, kind: RdmaBenchmark, metadata: {name: bare}}";
    assertThat(cluster.apply("---\n" + bare, DRY_RUN, "--output=jsonpath={.spec}").ok())
        .isEqualTo("{}");
  }

  @Test
  void everyFieldHasADescription() {
    JsonNode crd =
        Json.read(
            cluster.kubectl("get", "crd", "rdmabenchmarks.rdmabench.io", "--output=json"),
            JsonNode.class);
    var descriptions = new TreeMap<String, String>();
    collectDescriptions("", crd.at("/spec/versions/0/schema/openAPIV3Schema"), descriptions);

    assertThat(descriptions)
        .containsKeys(".spec.tests.expect.minBandwidth", ".status.runners.node");
    assertThat(descriptions.keySet())
        .filteredOn(field -> descriptions.get(field).isBlank())
        .isEmpty();
    assertThat(cluster.kubectl("explain", "rdmabenchmarks.spec.nodes.whenBusy"))
        .contains("Default: Skip");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tests: [{expect: [{minBandwidth: 400}]}]             | 360Gb/s, 45GB/s or 90%
          tests: [{expect: [{minBandwidth: 400gb/s}]}]         | 360Gb/s, 45GB/s or 90%
          tests: [{expect: [{messageSize: 4Mi}]}]              | an expectation needs a limit
          tests: [{duration: 2}]                               | a time needs its unit
          tests: [{duration: 2s, iterations: 5}]               | duration or iterations, not both
          tests: [{messageSizes: [2], sweep: {from: 2, to: 4}}] | messageSizes or sweep, not both
          tests: [{queuePairs: [0]}]                           | greater than or equal to 1
          tests: [{operation: Wirte}]                          | supported values
          tests: [{name: <changeme>}]                          | spec.tests[0].name
          tests: [{mesageSizes: [2]}]                          | unknown field
          nodes: {names: [a], selector: {}}                    | names or selector, not both
          pattern: {type: Pairs}                               | type Pairs needs pairs
          pattern: {type: Ring, senders: 4}                    | belong to type Incast
          rails: [{mtu: 1500}]                                 | 1500 gives 1024
          rails: [{linkRate: 400}]                             | a bandwidth needs a clear unit
          tolerance: {bandwidth: ten}                          | as a percentage
          timeout: 30                                          | a time needs its unit
          image: mine                                          | unknown field
          """)
  void theSchemaRefuses(String spec, String words) {
    assertThatThrownBy(() -> submitSpec(spec))
        .isInstanceOfSatisfying(
            KubernetesClientException.class,
            refusal -> assertThat(refusal.getStatus().getMessage()).contains(words));
  }

  @Test
  void onlyCancelCanBeChangedAndOnlyOneWay() {
    String spec = "nodes: {names: [nowhere]}\n";
    cluster.apply(Specs.resource(id, spec)).ok();

    for (String changed : List.of("nodes: {names: [elsewhere]}", spec + "timeout: 1m", "{}")) {
      assertThat(cluster.apply(Specs.resource(id, changed)).err())
          .contains("cannot be changed", "kubectl replace --force");
    }
    cluster.apply(Specs.resource(id, spec + "cancel: true")).ok();
    assertThat(cluster.apply(Specs.resource(id, spec)).err())
        .contains("a cancelled benchmark cannot go on");
  }

  private static void collectDescriptions(String path, JsonNode schema, Map<String, String> found) {
    schema
        .path("properties")
        .forEachEntry(
            (name, field) -> {
              found.put(path + "." + name, field.path("description").asText());
              collectDescriptions(
                  path + "." + name, field.has("items") ? field.get("items") : field, found);
            });
  }
}
