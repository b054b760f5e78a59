package io.rdmabench.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.cli.Invocation;
import io.rdmabench.model.input.ResourceDocument;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.json.Json;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValidateTest {
  @TempDir private Path folder;

  static List<Path> examples() throws IOException {
    try (Stream<Path> files =
        Files.list(Path.of(System.getProperty("rdmabench.root"), "examples"))) {
      return files.filter(file -> file.toString().endsWith(".yaml")).toList();
    }
  }

  @ParameterizedTest
  @MethodSource("examples")
  void everyExampleIsValid(Path example) throws IOException {
    assertFillsInWithoutChange(example);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{}",
        "{tests: [{sweep: {from: 2, to: 3M}, queuePairs: [1, 8], iterations: 100}]}",
        "{tests: [{measure: Batch, batchSize: 100, queuePairs: [1, 8], duration: 1m0.5s}]}",
        "{tests: [{measure: Latency, rateLimit: 1Gb/s, messageSizes: [64, 4K], expect:"
            + " [{maxP99Latency: 9us}]}]}",
        "{pattern: {type: AllToAll, groupSize: 4}, tests: [{burnIn: 1h, verifyEveryMessage:"
            + " true}]}",
        "{tests: [{transport: TCP}, {transport: TCP, measure: Latency}]}",
        "{tests: [{operation: FetchAdd, threads: 2, verify: false, pattern: {type: Loopback}}]}",
        "{nodes: {selector: {matchLabels: {a: 'true', b: '010', c: 'no', d: '1e3', e: '0x1f', f:"
            + " '1_0'}}}, rails: [{mtu: 1024}], timeout: 1h}"
      })
  void fillsInDefaultsWithoutChangingThePlan(String spec) throws IOException {
    assertFillsInWithoutChange(fileOf(spec));
  }

  @Test
  void showsTheDefaultsAndTheSizeOfTheRun() throws IOException {
    Invocation result = validate(fileOf("{nodes: {names: [a, b, c]}, tests: [{operation: Read}]}"));

    assertThat(result.out())
        .contains("name: read-bw", "type: Ring", "txDepth: 128", "duration: 2s", "- 64Ki");
    assertThat(result.err()).startsWith("Valid. On 3 nodes and 1 rail it makes 6 measurements");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {rails: [{resourceName: <changeme>}]}  | resourceName: "<changeme>" | your own value
          {tests: [{expect: [{minBandwidth: 46}]}]} | minBandwidth: "46"      | 46Gb/s (bits) or 46GB/s (bytes)
          {tests: [{expect: [{messageSize: 4Mi, minBandwidth: 90%}]}]} | matches nothing: it is for 4 MiB | the test runs 64 KiB
          {tests: [{expect: [{queuePairs: 8, minBandwidth: 90%}]}]}    | matches nothing  | 8 queue pairs
          {tests: [{expect: [{maxP99Latency: 5us}]}]} | maxP99Latency: it matches nothing | measure Latency
          {tests: [{expect: [{minBandwidth: }]}]}     | it has no limit       | Add minBandwidth
          {tests: [{messageSize: [4K]}]}         | messageSize is not a field | Did you mean messageSizes?
          {tests: [{duration: 2}]}               | duration: "2"              | 2s
          {tests: [{messageSizes: [2Gi]}]}       | 2Gi is out of range        | 1 to 1Gi
          {tests: [{expect: [{queuePairs: 2, minBandwidth: 90%}], queuePairs: [1, 8]}]} | matches nothing | 1 and 8 queue pairs
          {nodes: {selector: {matchLabels: {gpu: true}}}} | gpu: true does not fit | in quotes
          {nodes: {selector: {matchLabels: {pool: }}}}    | pool is empty     | Give it a value
          {nodes: {selector: {matchExpressions: [{key: a, operator: in}]}}} | "in" is not allowed | Did you mean In?
          {nodes: {selector: {matchExpressions: [{key: a, operator: In}]}}} | matchExpressions[0] | need values
          {nodes: {tolerations: [{value: a}]}}   | it has no key              | operator Exists
          {nodes: {tolerations: [{operator: Exists, value: a}]}} | takes no value | Remove it
          {nodes: {tolerations: [{key: a, tolerationSeconds: 5}]}} | tolerationSeconds | effect NoExecute
          {tests: [{sweep: {from: 1, to: 1Gi}, queuePairs: [1,2,3,4,5,6,7,8,9,10,11,12]}, {name: b, sweep: {from: 1, to: 1Gi}, queuePairs: [1,2,3,4,5,6,7,8,9,10,11,12]}, {name: c, sweep: {from: 1, to: 1Gi}, queuePairs: [1,2,3,4,5,6,7,8,9,10,11,12]}]} | 1116 combinations | the limit is 1024
          {tests: [{}, {}]}                      | two tests are called write-bw | name of its own
          {nodes: {names: [a]}}                  | no pair among a            | pattern Loopback
          """)
  void refusesBadInput(String spec, String mistake, String remedy) throws IOException {
    validate(fileOf(spec)).isRefused(mistake, remedy);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          operation: Read, transport: UC                            | cannot do Read. Use transport RC
          transport: UD                                             | only sends, not Write. Use operation Send
          operation: Send, transport: UD, messageSizes: [8K]        | 4Ki at most. Use smaller sizes
          operation: Send, transport: UC, sharedReceiveQueue: true  | not on UC. Remove sharedReceiveQueue
          transport: UC, connection: RdmaCm                         | not UC. Use connection Direct
          operation: FetchAdd, messageSizes: [16]                   | exactly 8 bytes. Leave the sizes out
          operation: Read, inlineBytes: 64                          | Remove inlineBytes
          outstandingReads: 4                                       | not Write. Remove it
          sharedReceiveQueue: true                                  | Write uses no receive queue. Remove
          threads: 4, queuePairs: [2]                               | 4 threads cannot share out 2 queue pairs
          batchSize: 8                                              | belongs to measure Batch. Remove it
          measure: Latency, bidirectional: true                     | not Latency. Remove it
          bidirectional: true, iterations: 100                      | Give a bidirectional test a duration
          postList: 256                                             | Raise txDepth from 128
          postList: 4, signalEvery: 6                               | signalEvery 6 is neither a multiple nor a divisor of postList 4
          postList: 4, iterations: 10                               | iterations 10 is not a multiple of postList 4
          measure: Latency, postList: 2                             | Remove postList and signalEvery
          measure: Latency, completion: Event                       | Use operation WriteWithImmediate
          measure: Batch, operation: Send                           | not Send. Change the operation
          measure: Batch, transport: UC                             | a batch has arrived. Use transport RC
          measure: Batch, txDepth: 8                                | batchSize takes the place of txDepth
          measure: Batch, threads: 2                                | Remove threads
          measure: Batch, batchSize: 2, queuePairs: [4]             | a batch of 2 leaves some of 4 queue pairs idle. Raise
          measure: Batch, rateLimit: 1Gb/s                          | Remove rateLimit
          transport: UC, rateLimit: 1Gb/s                           | which UC never is. Use transport RC
          postList: 2, rateLimit: 1Gb/s                             | rateLimit posts and times each message by itself. Remove
          completion: Event, rateLimit: 1Gb/s                       | Use completion Poll
          messageSizes: [1M], rateLimit: 1Mb/s                      | 1Mb/s is less than one message of 1 MiB a second. Raise it
          measure: Latency, pattern: {type: Incast}                 | Give this test another pattern
          connection: RdmaCm                                        | Remove them from rail0
          operation: Send, transport: UD, messageSizes: [2K]        | rail0 has an MTU of 1024. Use smaller sizes
          """)
  void refusesSettingsThatCannotGoTogether(String test, String why) throws IOException {
    validate(fileOf("{rails: [{mtu: 1024, gidIndex: 3}], tests: [{%s}]}".formatted(test)))
        .isRefused("spec.tests[0]: ", why);
  }

  @Test
  void tellsEveryMistakeOnALineOfItsOwn() throws IOException {
    assertThat(
            validate(
                    fileOf(
                        "{timeout: 5, tests: [{duration: 2, messageSizes: [big], expect: [{maxLoss:"
                            + " few}]}]}"))
                .err()
                .lines())
        .hasSize(4)
        .allMatch(line -> line.startsWith("error: line 3: spec."));
  }

  private void assertFillsInWithoutChange(Path file) throws IOException {
    for (String format : List.of("text", "json")) {
      Invocation first = validate(file, "-o", format);
      assertThat(first.exitCode()).as(first.err()).isZero();
      Path filled = Files.writeString(folder.resolve("filled"), first.out());

      assertThat(planOf(filled)).isEqualTo(planOf(file));
      assertThat(validate(filled, "-o", format).err())
          .startsWith(first.err().replaceFirst("(?s) It next runs.*", ""));
    }
  }

  private static Plan planOf(Path file) {
    ResourceDocument document =
        ResourceFile.documents(InputFiles.resourceBytes(file.toString())).getFirst();
    return Planner.plan(
        document.isSchedule()
            ? document.schedule(_ -> {}).getSpec().template().specOrEmpty()
            : document.benchmark(_ -> {}).specOrEmpty(),
        Policy.DEFAULT);
  }

  private Path fileOf(String spec) throws IOException {
    return Files.writeString(
        folder.resolve("given.yaml"),
        "apiVersion: rdmabench.io/v1alpha1\nkind: RdmaBenchmark\nspec: " + spec);
  }

  private static Invocation validate(Path file, String... more) {
    return Invocation.of(
        Stream.concat(Stream.of("validate", "-f", file.toString()), Stream.of(more))
            .toArray(String[]::new));
  }

  @Test
  void aMisspeltFieldOrValueIsNamedWithItsLineAndItsSpelling(@TempDir Path elsewhere)
      throws IOException {
    String file =
        "kind: Namespace\r\n"
            + "---\r\n"
            + "apiVersion: rdmabench.io/v1alpha1\r\n"
            + "kind: RdmaBenchmark\r\n"
            + "spec:\r\n"
            + "  tests:\r\n"
            + "  - name: a\r\n"
            + "  # another\r\n"
            + "  - name: b\r\n"
            + "    %s\r\n";
    Map<String, String> said =
        Map.of(
            "queuPiars: [4]",
            "line 10: spec.tests[1].queuPiars is not a field. Did you mean queuePairs?",
            "operation: read",
            "line 10: spec.tests[1].operation: \"read\" is not allowed. Did you mean Read?",
            "duration: 2S",
            "line 10: spec.tests[1].duration: \"2S\" is not a time",
            "threads: 65",
            "line 10: spec.tests[1].threads: 65 is out of range");
    for (var mistake : said.entrySet()) {
      Path saved =
          Files.writeString(
              elsewhere.resolve("a.yaml"),
              file.formatted(mistake.getKey()),
              StandardCharsets.UTF_16);
      for (String command : List.of("validate", "run", "submit --kubeconfig /dev/null")) {
        Invocation.of((command + " --file=" + saved).split(" ")).isRefused(mistake.getValue());
      }
    }
  }

  private static final String SCHEDULE =
      """
      apiVersion: rdmabench.io/v1alpha1
      kind: RdmaBenchmarkSchedule
      metadata: {name: nightly}
      spec:
        onNodeChange: {}
        template:
          spec:
            rails: [{match: {pciAddress: 0000:18:00.0}}]
            tests: [{messageSizes: [4096], duration: 2s}]
      """;

  @Test
  void aScheduleMeansTheSameHoweverItWasSaved() throws IOException {
    Path file = Files.writeString(folder.resolve("schedule.yaml"), SCHEDULE);
    Invocation clean = validate(file);
    String fromCluster =
        SCHEDULE.replace(
                "{name: nightly}",
                "{name: nightly, uid: a, generation: 2, creationTimestamp: 2026-01-31T00:00:00Z,"
                    + " annotations: {kubectl.kubernetes.io/last-applied-configuration: '{}'}}")
            + "status: {observedGeneration: 2}\n";

    assertThat(clean.out()).contains("0000:18:00.0");
    for (String saved :
        List.of(
            "\ufeff# nightly\r\n" + SCHEDULE.replace("\n", " # why\r\n"),
            "---\nkind: Namespace\n---\n" + SCHEDULE.replace("4096", "'4096'") + "---\n",
            "kind: List\nitems:\n-\n" + fromCluster.indent(2),
            Json.MAPPER
                .valueToTree(
                    ResourceFile.documents(SCHEDULE.getBytes(UTF_8)).getFirst().schedule(_ -> {}))
                .toPrettyString()
                .replace("  ", "\t")
                .replace("/", "\\/"))) {
      for (Charset encoding : List.of(UTF_8, StandardCharsets.UTF_16LE)) {
        Files.writeString(
            file,
            encoding.equals(UTF_8) || saved.startsWith("\ufeff") ? saved : "\ufeff" + saved,
            encoding);
        assertThat(validate(file)).as(saved).isEqualTo(clean);
      }
    }
  }

  @Test
  void everyResourceOfAFileIsChecked() throws IOException {
    Path file = fileOf("{}\n---\n" + SCHEDULE);
    assertThat(validate(file).err().lines()).hasSize(2);
    assertThat(validate(file).out()).contains("kind: List", "name: nightly");

    validate(fileOf("{}\n---\n" + SCHEDULE.replace("2s", "2")))
        .isRefused("line 13: spec.template.spec.tests[0].duration");
    validate(fileOf("{}\n---\n" + SCHEDULE.replace("Schedule", "schedule")))
        .isRefused("line 6: kind", "Did you mean RdmaBenchmarkSchedule?");
    validate(fileOf("{}\n---\n" + SCHEDULE.replace("name: nightly", "lables: {}")))
        .isRefused("line 7: metadata.lables", "Did you mean labels?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {rails: [{linkRate: 400Gb/s}], tests: [{expect: [{minBandwidth: 360GB/s}]}]}                  | 2880 Gb/s, and the linkRate of rail0 is 400 Gb/s
          {rails: [{linkRate: 400Gb/s}], tests: [{queuePairs: [8], expect: [{minBandwidth: 360GB/s}]}]} | GB/s is bytes
          {rails: [{linkRate: 400Gb/s}, {linkRate: 100Gb/s}], tests: [{expect: [{minBandwidth: 101Gb/s}]}]} | linkRate of rail1
          {tests: [{expect: [{minBandwidth: 0.9}]}]}    | Did you mean 90%?
          {tests: [{expect: [{minBandwidth: "0.95"}]}]} | Did you mean 95%?
          {tests: [{expect: [{minBandwidth: 90}]}]}     | Did you mean 90%? Otherwise write 90Gb/s
          {tolerance: {bandwidth: 0.1}}                 | Did you mean 10%?
          """)
  void refusesAThresholdThatCannotBeMeant(String spec, String said) throws IOException {
    Invocation result = validate(fileOf(spec));

    assertThat(result.err()).contains(said).doesNotContain("Valid");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {tests: [{name: read-lat}]}                    | read-lat runs write-bw on Ring. Set operation: Read and measure: Latency
          {tests: [{name: read-lat, measure: Latency}]}  | runs write-lat on Ring. Set operation: Read in
          {tests: [{name: big-all-to-all}]}              | Set pattern.type: AllToAll
          {tests: [{name: tcp-bw}]}                      | Set transport: TCP
          {rails: [{linkRate: 100Gb/s}], tests: [{queuePairs: [8], expect: [{minBandwidth: 180Gb/s}]}]} | Only a bond can reach that.
          {tests: [{name: read-lat, operation: Read, measure: Latency}, {name: ready-later}]} |
          {rails: [{linkRate: 400Gb/s}], tests: [{bidirectional: true, expect: [{minBandwidth: 720Gb/s}]}]} |
          """)
  void warnsOfATestThatMayNotDoWhatWasMeant(String spec, String warning) throws IOException {
    String said = validate(fileOf(spec)).err();

    assertThat(said).startsWith("Valid.");
    assertThat(said.contains("Warning: ")).isEqualTo(warning != null);
    assertThat(said).contains(requireNonNullElse(warning, "Valid."));
  }

  @Test
  void namesAllMistakesAtOnceAndNoneThatFollowsFromAnother() throws IOException {
    Invocation result =
        validate(
            fileOf(
                "{timeout: 5x, rails: [{mtu: 9000}], tests: [{measure: Latncy, duration: 2y,"
                    + " expect: [{maxP99Latency: 9}]}, {measure: Latncy, name: b, expect:"
                    + " [{maxP99Latency: 9us}]}]}"));

    assertThat(result.err().lines().map(line -> line.replaceAll(".*spec\\.(\\S+):.*", "$1")))
        .containsExactlyInAnyOrder(
            "timeout",
            "rails[0].mtu",
            "tests[0].measure",
            "tests[0].duration",
            "tests[0].expect[0].maxP99Latency",
            "tests[1].measure");
  }
}
