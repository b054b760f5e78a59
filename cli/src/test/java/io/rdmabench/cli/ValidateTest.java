package io.rdmabench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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
            validate(fileOf("{timeout: 5, tests: [{duration: 2, messageSizes: [big]}]}"))
                .err()
                .lines())
        .hasSize(3)
        .allMatch(line -> line.startsWith("error: spec."));
  }

  private void assertFillsInWithoutChange(Path file) throws IOException {
    for (String format : List.of("text", "json")) {
      Invocation first = validate(file, "-o", format);
      assertThat(first.exitCode()).as(first.err()).isZero();
      Path filled = Files.writeString(folder.resolve("filled"), first.out());

      assertThat(planOf(filled)).isEqualTo(planOf(file));
      assertThat(validate(filled, "-o", format).err()).isEqualTo(first.err());
    }
  }

  private static Plan planOf(Path file) {
    return Planner.plan(Inputs.resource(file.toString()).specOrEmpty(), Policy.DEFAULT);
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
}
