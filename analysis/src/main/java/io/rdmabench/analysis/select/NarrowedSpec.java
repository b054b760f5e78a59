package io.rdmabench.analysis.select;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.workload.SpecTests;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * A spec that is being narrowed to some of its nodes. It is edited as JSON, since the records of a
 * spec have dozens of fields to copy.
 */
public final class NarrowedSpec {
  private final ObjectNode spec;
  private final BenchmarkSpec whole;

  /** It names these nodes, and keeps only the storage tests that have a client among them. */
  public NarrowedSpec(BenchmarkSpec whole, List<String> names) {
    this.whole = whole;
    spec = Json.MAPPER.valueToTree(whole);
    spec.withObjectProperty("nodes")
        .remove(List.of("selector", "minCount", "peers", "ifFree"))
        .set("names", Json.MAPPER.valueToTree(names));
    if (spec.get("storageTests") instanceof ArrayNode tests) {
      tests.removeIf(test -> !narrowClients((ObjectNode) test, names));
      if (tests.isEmpty()) {
        spec.remove("storageTests");
      }
    }
  }

  /** Sets a list of {@code nodes}, unless it is empty. */
  public NarrowedSpec withNodes(String field, List<String> names) {
    if (!names.isEmpty()) {
      spec.withObjectProperty("nodes").set(field, Json.MAPPER.valueToTree(names));
    }
    return this;
  }

  public NarrowedSpec withoutBaseline() {
    spec.remove("baseline");
    return this;
  }

  public NarrowedSpec withPatterns(UnaryOperator<PatternSpec> change) {
    if (!SpecTests.of(whole).isEmpty()) {
      spec.putPOJO("pattern", change.apply(requireNonNullElse(whole.pattern(), PatternSpec.RING)));
    }
    return withTests(
        test -> {
          if (test.has("pattern")) {
            test.putPOJO(
                "pattern",
                change.apply(Json.MAPPER.convertValue(test.get("pattern"), PatternSpec.class)));
          }
        });
  }

  public NarrowedSpec withTests(Consumer<ObjectNode> edit) {
    spec.path("tests").forEach(test -> edit.accept((ObjectNode) test));
    return this;
  }

  public BenchmarkSpec build() {
    return Json.read(Json.write(spec), BenchmarkSpec.class);
  }

  /** Takes the other nodes out of a storage test, and says if any client is left. */
  private static boolean narrowClients(ObjectNode test, List<String> names) {
    if (!names.contains(test.path("serverNode").asText())) {
      test.remove("serverNode");
    }
    return !(test.get("clients") instanceof ArrayNode clients)
        || !clients.removeIf(client -> !names.contains(client.asText())).isEmpty();
  }
}
