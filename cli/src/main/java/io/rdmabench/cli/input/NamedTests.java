package io.rdmabench.cli.input;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.rdmabench.crds.spec.Completion;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.model.input.InvalidInputException;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Turns a TEST such as write-bw or all-to-all, and the fields that flags gave, into tests. */
public final class NamedTests {
  private static final Map<String, Operation> OPERATIONS =
      Map.ofEntries(
          Map.entry("write", Operation.Write),
          Map.entry("read", Operation.Read),
          Map.entry("send", Operation.Send),
          Map.entry("write-with-immediate", Operation.WriteWithImmediate),
          Map.entry("atomic", Operation.FetchAdd),
          Map.entry("fetch-add", Operation.FetchAdd),
          Map.entry("compare-swap", Operation.CompareSwap));
  private static final Map<String, Measure> MEASURES =
      Map.of("bw", Measure.Bandwidth, "lat", Measure.Latency, "batch", Measure.Batch);

  private static final String ALL_TO_ALL = "all-to-all";
  private static final String ALL_REDUCE = "all-reduce";
  private static final String LATENCY_UNDER_LOAD = "latency-under-load";
  private static final String BURN_IN = "burn-in";
  private static final String TCP_BW = "tcp-bw";
  private static final String TCP_LAT = "tcp-lat";
  private static final List<String> LOADS =
      List.of(ALL_TO_ALL, ALL_REDUCE, LATENCY_UNDER_LOAD, BURN_IN, TCP_BW, TCP_LAT);
  private static final int ALL_TO_ALL_QUEUE_PAIRS = 4;

  /** In latency-under-load, the fields that only the small messages get. */
  private static final List<String> OF_LATENCY =
      List.of(
          "messageSizes",
          "sweep",
          "iterations",
          "inlineBytes",
          "/pattern/type",
          "/expect/maxP50Latency",
          "/expect/maxTailRatio");

  /** And those that only the load gets. Both get the rest. */
  private static final List<String> OF_LOAD =
      List.of(
          "queuePairs",
          "threads",
          "txDepth",
          "postList",
          "signalEvery",
          "bidirectional",
          "rateLimit",
          "verifyEveryMessage",
          "burnIn",
          "/pattern/groupSize",
          "/expect/minBandwidth",
          "/expect/minMessageRate");

  private NamedTests() {}

  /** The names that a shell offers. */
  public static Stream<String> usual() {
    return Stream.concat(
        Stream.of("write", "read", "send").flatMap(verb -> Stream.of(verb + "-bw", verb + "-lat")),
        LOADS.stream());
  }

  /**
   * Returns the tests of one name, or of several with commas between them.
   *
   * @param given the fields of a test, where expect is one object and no list
   * @param loopback whether each port is measured against itself
   */
  static List<ObjectNode> of(String names, ObjectNode given, boolean loopback) {
    return Stream.of(names.split(",", -1))
        .flatMap(name -> tests(name, given.deepCopy(), loopback).stream())
        .map(NamedTests::finish)
        .toList();
  }

  private static List<ObjectNode> tests(String typed, ObjectNode test, boolean loopback) {
    String name = typed.replaceFirst("^ib_", "").replace('_', '-');
    test.put("name", name);
    return switch (name) {
      case ALL_TO_ALL -> List.of(allToAll(test));
      case ALL_REDUCE -> List.of(require(test, "/pattern/type", PatternSpec.Type.AllReduce));
      case LATENCY_UNDER_LOAD ->
          List.of(
              allToAll(without(test, OF_LATENCY).put("name", ALL_TO_ALL)),
              latency(without(test, OF_LOAD)));
      case BURN_IN -> List.of(burnIn(test, loopback));
      case TCP_BW -> List.of(tcp(test, Measure.Bandwidth));
      case TCP_LAT -> List.of(tcp(test, Measure.Latency));
      default -> List.of(ofVerb(typed, name, test));
    };
  }

  private static ObjectNode ofVerb(String typed, String name, ObjectNode test) {
    int split = Math.max(0, name.lastIndexOf('-'));
    Operation operation = OPERATIONS.get(name.substring(0, split));
    String suffix = name.substring(split).replace("-", "");
    Measure measure = MEASURES.get(suffix);
    if (operation == null || measure == null) {
      throw new InvalidInputException(
          "\"%s\" is not a test. Write one of %s, and then -bw, -lat or -batch; or one of %s. For a file, use -f."
              .formatted(
                  typed,
                  String.join(", ", new TreeSet<>(OPERATIONS.keySet())),
                  String.join(", ", LOADS)));
    } else if (isTcp(test) && (operation == Operation.Write || operation == Operation.Send)) {
      return tcp(test.put("name", "tcp-" + suffix), measure);
    }
    return test.put("operation", operation.name()).put("measure", measure.name());
  }

  private static ObjectNode allToAll(ObjectNode test) {
    if (!test.has("messageSizes") && !test.has("sweep")) {
      test.putArray("messageSizes").add("1Mi");
    }
    if (!test.has("queuePairs")) {
      test.putArray("queuePairs")
          .add(Math.max(ALL_TO_ALL_QUEUE_PAIRS, test.path("threads").asInt()));
    }
    return require(test, "/pattern/type", PatternSpec.Type.AllToAll);
  }

  /** The CPU cannot watch a GPU's memory for a plain write, which raises no event either. */
  private static ObjectNode latency(ObjectNode test) {
    boolean needsCompletion =
        !test.at("/memory/type").isMissingNode()
            || test.path("completion").asText().equals(Completion.Event.name());
    if (!isTcp(test)) {
      test.put(
          "operation", (needsCompletion ? Operation.WriteWithImmediate : Operation.Write).name());
    }
    defaultPattern(test, PatternSpec.Type.Ring);
    return test.put("measure", Measure.Latency.name()).put("beside", ALL_TO_ALL);
  }

  /** -D is the whole length, unless --burn-in gives that. */
  private static ObjectNode burnIn(ObjectNode test, boolean loopback) {
    if (!test.has("burnIn")) {
      test.set("burnIn", requireNonNullElse(test.remove("duration"), TextNode.valueOf("10m")));
    }
    if (test.path("verify").asBoolean(true)) {
      test.putIfAbsent("verifyEveryMessage", BooleanNode.TRUE);
    }
    defaultPattern(test, loopback ? PatternSpec.Type.Loopback : PatternSpec.Type.AllToAll);
    return test;
  }

  private static ObjectNode tcp(ObjectNode test, Measure measure) {
    return require(test, "/transport", Transport.TCP).put("measure", measure.name());
  }

  private static boolean isTcp(ObjectNode test) {
    return test.path("transport").asText().equals(Transport.TCP.name());
  }

  private static void defaultPattern(ObjectNode test, PatternSpec.Type type) {
    test.withObjectProperty("pattern").putIfAbsent("type", TextNode.valueOf(type.name()));
  }

  /** Sets a field that the test's name decides. */
  private static ObjectNode require(ObjectNode test, String field, Enum<?> value) {
    JsonPointer path = JsonPointer.compile(field);
    String given = test.at(path).asText(value.name());
    if (!given.equals(value.name())) {
      throw new InvalidInputException(
          "%s has the %s %s, and a flag asks for %s. Leave the flag out, or name a test such as write-bw."
              .formatted(test.path("name").asText(), path.getMatchingProperty(), value, given));
    }
    test.withObject(path.head()).put(path.last().getMatchingProperty(), value.name());
    return test;
  }

  private static ObjectNode without(ObjectNode test, List<String> fields) {
    ObjectNode rest = test.deepCopy();
    for (String field : fields) {
      JsonPointer path = JsonPointer.compile(field.startsWith("/") ? field : "/" + field);
      if (rest.at(path.head()) instanceof ObjectNode owner) {
        owner.remove(path.last().getMatchingProperty());
      }
    }
    return rest;
  }

  private static ObjectNode finish(ObjectNode test) {
    if (test.has("pattern") && !test.path("pattern").has("type")) {
      throw new InvalidInputException(
          "--group-size is for all-to-all and all-reduce. Name one as the test, or with"
              + " --pattern.");
    }
    JsonNode expectation = test.remove("expect");
    if (expectation != null && !expectation.isEmpty()) {
      test.putArray("expect").add(expectation);
    }
    return test;
  }
}
