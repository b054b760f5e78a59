package io.rdmabench.cli.input;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.StorageTestSpec;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import java.time.Duration;
import java.util.List;

/** A spec with its defaults written out. It means the same as the original. */
final class DefaultedSpec {
  private DefaultedSpec() {}

  static ObjectNode of(BenchmarkSpec spec, Plan plan) {
    ObjectNode filled = Json.MAPPER.valueToTree(spec);
    filled.putIfAbsent("pattern", Json.MAPPER.valueToTree(PatternSpec.RING));
    ArrayNode tests = filled.putArray("tests");
    List<TestSpec> asked = Planner.testsOf(spec);
    for (int i = 0; i < asked.size(); i++) {
      tests.add(
          of(
              asked.get(i),
              plan.tests().get(i).workloads().stream().map(plan.workloads()::get).toList()));
    }
    if (asked.isEmpty()) {
      filled.remove(List.of("tests", "pattern"));
    }
    for (int i = 0; i < plan.storageTests().size(); i++) {
      fill((ObjectNode) filled.path("storageTests").get(i), plan.storageTests().get(i));
    }
    return filled;
  }

  private static void fill(ObjectNode test, StoragePlan plan) {
    StorageWork work = plan.work();
    test.put("name", work.test())
        .put("concurrency", plan.allAtOnce() ? "AllAtOnce" : "OneAtATime")
        .put("size", written(work.sizeBytes()))
        .put("duration", Times.format(work.duration()))
        .put("stallTimeout", Times.format(work.stallTimeout()));
    test.set(
        "operations",
        Json.MAPPER.valueToTree(
            work.profiles().stream().map(FioProfile::operation).distinct().toList()));
    test.set(
        "profiles",
        Json.MAPPER.valueToTree(
            work.profiles().stream()
                .map(
                    profile ->
                        new StorageTestSpec.Profile(
                            profile.name(),
                            profile.access(),
                            new IntOrString(written(profile.blockSizeBytes())),
                            profile.depth(),
                            profile.jobs()))
                .distinct()
                .toList()));
  }

  private static String written(long bytes) {
    return Sizes.format(bytes).replaceAll("[ B]", "");
  }

  private static ObjectNode of(TestSpec asked, List<Workload> workloads) {
    Settings first = workloads.getFirst().settings();
    ObjectNode test = Json.MAPPER.createObjectNode().put("name", workloads.getFirst().test());
    // Settings that differ from size to size have no one value to write.
    List<ObjectNode> settings =
        workloads.stream()
            .<ObjectNode>map(workload -> Json.MAPPER.valueToTree(workload.settings()))
            .toList();
    settings.getFirst().properties().stream()
        .filter(
            field ->
                settings.stream()
                    .allMatch(other -> field.getValue().equals(other.get(field.getKey()))))
        .forEach(field -> test.set(field.getKey(), field.getValue()));
    test.remove(List.of("durationMillis", "rateLimitPerSecond"));
    if (first.measure() == Measure.Batch) {
      test.remove(List.of("txDepth", "postList", "signalEvery"));
    }
    if (first.durationMillis() != null) {
      test.put("duration", Times.format(Duration.ofMillis(first.durationMillis())));
    }
    ArrayNode sizes = test.putArray("messageSizes");
    workloads.stream()
        .map(Workload::messageSizeBytes)
        .distinct()
        .forEach(
            bytes -> {
              if (bytes % Sizes.KIB == 0) {
                sizes.add(written(bytes));
              } else {
                sizes.add(bytes);
              }
            });
    test.set(
        "queuePairs",
        Json.MAPPER.valueToTree(workloads.stream().map(Workload::queuePairs).distinct().toList()));
    Json.MAPPER
        .<ObjectNode>valueToTree(asked)
        .properties()
        .forEach(field -> test.putIfAbsent(field.getKey(), field.getValue()));
    test.remove("sweep");
    return test;
  }
}
