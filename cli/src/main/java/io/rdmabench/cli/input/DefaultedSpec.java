package io.rdmabench.cli.input;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.rdmabench.analysis.plan.Plan;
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
import io.rdmabench.model.workload.SpecTests;
import io.rdmabench.model.workload.Workload;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Writes out a spec's defaults. The result gives the same plan as the original. */
final class DefaultedSpec {
  private DefaultedSpec() {}

  static ObjectNode of(BenchmarkSpec spec, Plan plan) {
    ObjectNode filled = Json.MAPPER.valueToTree(spec);
    List<TestSpec> tests = SpecTests.of(spec);
    if (tests.isEmpty()) {
      filled.remove("pattern");
    } else {
      filled.putPOJO("pattern", requireNonNullElse(spec.pattern(), PatternSpec.RING));
      ArrayNode filledTests = filled.putArray("tests");
      for (int i = 0; i < tests.size(); i++) {
        List<Integer> indexes = plan.tests().get(i).workloads();
        filledTests.add(test(tests.get(i), indexes.stream().map(plan.workloads()::get).toList()));
      }
    }
    for (int i = 0; i < plan.storageTests().size(); i++) {
      fillStorageTest((ObjectNode) filled.path("storageTests").get(i), plan.storageTests().get(i));
    }
    return filled;
  }

  private static void fillStorageTest(ObjectNode test, StoragePlan plan) {
    StorageWork work = plan.work();
    List<FioProfile> profiles = work.profiles();
    test.put("name", work.test())
        .put("concurrency", plan.allAtOnce() ? "AllAtOnce" : "OneAtATime")
        .putPOJO("size", Sizes.quantity(work.sizeBytes()))
        .put("duration", Times.format(work.duration()))
        .put("stallTimeout", Times.format(work.stallTimeout()))
        .putPOJO("operations", profiles.stream().map(FioProfile::operation).distinct().toList())
        .putPOJO("profiles", profiles.stream().map(DefaultedSpec::profile).distinct().toList());
  }

  private static StorageTestSpec.Profile profile(FioProfile profile) {
    IntOrString blockSize = Sizes.quantity(profile.blockSizeBytes());
    return new StorageTestSpec.Profile(
        profile.name(), profile.access(), blockSize, profile.depth(), profile.jobs());
  }

  private static ObjectNode test(TestSpec given, List<Workload> workloads) {
    Settings first = workloads.getFirst().settings();
    ObjectNode common = Json.MAPPER.valueToTree(first);
    for (Workload workload : workloads) {
      // A default that differs from size to size has no one value to write.
      JsonNode settings = Json.MAPPER.valueToTree(workload.settings());
      common.properties().removeIf(field -> !field.getValue().equals(settings.get(field.getKey())));
    }
    ObjectNode test = Json.MAPPER.createObjectNode().put("name", workloads.getFirst().test());
    test.setAll(common);
    test.remove(List.of("durationMillis", "rateLimitPerSecond", "allReduce"));
    if (first.measure() == Measure.Batch || first.allReduce()) {
      test.remove(List.of("txDepth", "postList", "signalEvery"));
    } else if (first.verifyEveryMessage()) {
      test.remove(List.of("postList", "signalEvery"));
    }
    if (first.durationMillis() != null) {
      test.put("duration", Times.format(Duration.ofMillis(first.durationMillis())));
    }
    Stream<Long> sizes = workloads.stream().map(Workload::messageSizeBytes).distinct();
    test.putPOJO("messageSizes", sizes.map(Sizes::quantity).toList());
    test.putPOJO("queuePairs", workloads.stream().map(Workload::queuePairs).distinct().toList());
    Json.MAPPER.valueToTree(given).forEachEntry(test::putIfAbsent);
    test.remove("sweep");
    return test;
  }
}
