package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.acceptance.InProcess;
import io.rdmabench.acceptance.Specs;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.model.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the API server does with the CRD alone. */
class SchemaCases extends Cases {
  private static final String DRY_RUN = "--dry-run=server";

  /** A spec or metadata, and the words of the API server. LONG stands for 64 letters. */
  private static final String REFUSED =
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
      pattern: {type: Ring, groupSize: 4}                  | groupSize belongs to
      rails: [{mtu: 1500}]                                 | 1500 gives 1024
      rails: [{linkRate: 400}]                             | a bandwidth needs a clear unit
      tolerance: {bandwidth: ten}                          | as a percentage
      timeout: 30                                          | a time needs its unit
      baseline: {}                                         | either name or lastPassed
      baseline: {name: a, lastPassed: true}                | either name or lastPassed
      ttlAfterFinished: 3 days                             | spec.ttlAfterFinished
      image: mine                                          | unknown field
      mode: Inspect, pattern: {type: Ring}                 | mode Inspect sends no traffic
      tolerance: {latency: ten}                            | like 100%
      storageTests: [{}]                                   | give one target
      storageTests: [{nfs: {server: a, path: /a, version: 4.1}}] | must be of type string
      storageTests: [{nvme: {server: a, subsystem: a, namespaceId: 5000000000}}] | namespaceId
      tests: [{expect: [{minMessageRate: 2.5}]}]           | minMessageRate
      tests: [{expect: [{minBandwidth: "360Gb/s "}]}]      | a bandwidth needs a clear unit
      tests: [{messageSizes: [LONG]}]                      | 32
      ttlAfterFinished: 500ms                              | spec.ttlAfterFinished
      nodes: {selector: {matchLabels: {gpu: true}}}        | must be of type string
      nodes: {tolerations: [{operator: exists}]}           | supported values
      metadata: {name: Fabric}                             | metadata.name
      metadata: {generateName: Fabric-}                    | metadata.generateName
      metadata: {name: a, lables: {a: b}}                  | unknown field
      metadata: {name: a, labels: {a: new cables}}         | metadata.labels
      metadata: {name: a, labels: {LONG: a}}               | metadata.labels
      metadata: {name: a, labels: {a: 1}}                  | labels
      metadata: {name: a, annotations: {why not: a}}       | metadata.annotations
      schedule template: {}                                | give schedule, onNodeChange or both
      schedule onNodeChange: {}, template: {spec: {cancel: true}} | unknown field
      schedule onNodeChange: {}, template: {spec: {timeout: 30}}  | a time needs its unit
      schedule onNodeChange: {}, template: {metadata: {labels: {a: LONG}}} | 63
      schedule metadata: {name: LONG}; spec: {onNodeChange: {}, template: {}} | 63 characters at most
      """;

  @Test
  void aResourceWithNoSpecGetsAnEmptyOne() {
    String bare =
        "{apiVersion: rdmabench.io/v1alpha1, kind: RdmaBenchmark, metadata: {name: bare}}";
    assertThat(cluster.apply("---\n" + bare, DRY_RUN, "--output=jsonpath={.spec}").ok())
        .isEqualTo("{}");
  }

  @ParameterizedTest
  @CsvSource({
    "rdmabenchmarks, .status.runners.node",
    "rdmabenchmarkschedules, .spec.template.spec.tests.expect.minBandwidth"
  })
  void everyFieldHasADescription(String plural, String deepField) {
    JsonNode crd = crd(plural);
    var descriptions = new TreeMap<String, String>();
    collectDescriptions("", crd.at("/spec/versions/0/schema/openAPIV3Schema"), descriptions);

    assertThat(descriptions).containsKey(deepField);
    assertThat(descriptions.keySet())
        .filteredOn(field -> descriptions.get(field).isBlank())
        .isEmpty();
    assertThat(cluster.kubectl("explain", "rdmabenchmarks.spec.nodes.whenBusy"))
        .contains("Default: Skip");
  }

  @Test
  void validateRefusesAllThatTheApiServerDoesAndEveryRuleRefusesSomething(@TempDir Path folder)
      throws IOException {
    var refusals = new StringBuilder();
    for (String row : REFUSED.lines().toList()) {
      String[] parts = row.split(" *\\| ", -1);
      String resource = resourceOf(parts[0]);
      String refusal = refusalOf(resource);
      assertThat(refusal).as(row).contains(parts[1]);
      assertThat(validate(folder, resource)).as(row).isEqualTo(2);
      refusals.append(refusal);
    }

    for (String plural : List.of("rdmabenchmarks", "rdmabenchmarkschedules")) {
      assertThat(
              crd(plural).findValues("x-kubernetes-validations").stream()
                  .flatMap(JsonNode::valueStream)
                  .filter(rule -> !rule.get("rule").asText().contains("oldSelf"))
                  .map(rule -> rule.get("message").asText()))
          .isNotEmpty()
          .allSatisfy(message -> assertThat(refusals).contains(message));
    }
  }

  @ParameterizedTest
  @CsvSource({"0000:18:00.0, 0", "2026-01-31, 0", "n, 2"})
  void validateReadsYamlAsKubectlDoes(String text, int exitCode, @TempDir Path folder)
      throws IOException {
    String resource = Specs.resource(id, "rails: [{match: {device: %s}}]".formatted(text));

    assertThat(cluster.apply(resource, DRY_RUN).exitCode() == 0).isEqualTo(exitCode == 0);
    assertThat(validate(folder, resource)).isEqualTo(exitCode);
  }

  private String resourceOf(String row) {
    String kind = row.startsWith("schedule ") ? RdmaBenchmarkSchedule.KIND : RdmaBenchmark.KIND;
    String fields = row.replaceFirst("^schedule ", "").replace("LONG", "a".repeat(64));
    return "apiVersion: %s\nkind: %s\n%s"
        .formatted(
            RdmaBenchmark.API_VERSION,
            kind,
            fields.startsWith("metadata")
                ? fields.replace("; ", "\n")
                : "metadata: {name: %s}\nspec: {%s}".formatted(id, fields));
  }

  private String refusalOf(String yaml) {
    JsonNode resource =
        cluster.admin().getKubernetesSerialization().unmarshal(yaml, JsonNode.class);
    String plural = resource.get("kind").asText().toLowerCase(Locale.ROOT) + "s";
    try {
      return "accepted: "
          + cluster
              .admin()
              .raw(
                  "/apis/rdmabench.io/v1alpha1/%s?fieldValidation=Strict&dryRun=All"
                      .formatted(plural),
                  "POST",
                  resource)
              .length();
    } catch (KubernetesClientException refusal) {
      return refusal.getStatus().getMessage();
    }
  }

  private static int validate(Path folder, String resource) throws IOException {
    return InProcess.run(
            "validate", "-f", Files.writeString(folder.resolve("resource.yaml"), resource))
        .exitCode();
  }

  private JsonNode crd(String plural) {
    return Json.read(
        cluster
            .admin()
            .raw(
                "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/%s.rdmabench.io"
                    .formatted(plural)),
        JsonNode.class);
  }

  @Test
  void onlyCancelAndTheTtlCanBeChangedAndCancelOnlyOneWay() {
    String spec = "nodes: {names: [nowhere]}\n";
    cluster.apply(Specs.resource(id, spec)).ok();

    for (String changed : List.of("nodes: {names: [elsewhere]}", spec + "timeout: 1m", "{}")) {
      assertThat(cluster.apply(Specs.resource(id, changed)).err())
          .contains("cannot be changed", "kubectl replace --force");
    }
    cluster.apply(Specs.resource(id, spec + "cancel: true\nttlAfterFinished: 1h")).ok();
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
