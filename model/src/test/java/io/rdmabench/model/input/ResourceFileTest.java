package io.rdmabench.model.input;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.model.json.Json;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ResourceFileTest {
  private static final String HEAD = "apiVersion: rdmabench.io/v1alpha1\nkind: RdmaBenchmark\n";
  private static final String PLAIN =
      HEAD + "spec:\n  tests:\n    - {name: a, threads: 2}\n    - {name: b, threads: 2}\n";

  static Stream<byte[]> waysToSaveOneResource() {
    return Stream.concat(
        Stream.of(
                PLAIN.replace("\n", "\r\n"),
                "\ufeff" + PLAIN,
                "kind: Namespace\n---\n" + PLAIN + "---\n",
                PLAIN + "status: {phase: Passed}",
                "kind: List\nitems:\n  -\n" + PLAIN.indent(4),
                HEAD + "spec: {tests: [&first {name: a, threads: 2}, {<<: *first, name: b}]}",
                Json.MAPPER.valueToTree(read(PLAIN)).toPrettyString(),
                ResourceFile.toYaml(read(PLAIN)))
            .map(text -> text.getBytes(UTF_8)),
        Stream.of(("\ufeff" + PLAIN).getBytes(UTF_16LE)));
  }

  @ParameterizedTest
  @MethodSource("waysToSaveOneResource")
  void readsTheSameSpecHoweverItWasSaved(byte[] content) {
    assertThat(ResourceFile.read(content).getSpec().tests())
        .extracting(TestSpec::name, TestSpec::threads)
        .containsExactly(tuple("a", 2), tuple("b", 2));
  }

  @Test
  void aWholeNumberWithAnExponentIsAnIntegerAsForKubectl() {
    TestSpec test =
        read(HEAD + "spec: {tests: [{iterations: 1e3, expect: [{minMessageRate: 2.5e7}]}]}")
            .getSpec()
            .tests()
            .getFirst();

    assertThat(test.iterations()).isEqualTo(1000);
    assertThat(Json.write(test.expect())).isEqualTo("[{\"minMessageRate\":25000000}]");
  }

  @Test
  void aQuantityMayBeLargerThanAnInt() {
    assertThat(
            read(HEAD + "spec: {storageTests: [{size: 10737418240}]}")
                .getSpec()
                .storageTests()
                .getFirst()
                .size()
                .getStrVal())
        .isEqualTo("10737418240");
  }

  @Test
  void keepsTheMetadataThatAUserWrites() {
    ObjectMeta metadata =
        read(HEAD
                + "metadata: {name: a.b-1, uid: x, labels: {day: 2026-01-31, rdmabench.io/schedule:"
                + " a}, annotations: {why: new cables}}")
            .getMetadata();

    assertThat(Json.write(metadata))
        .isEqualTo(
            "{\"annotations\":{\"why\":\"new"
                + " cables\"},\"labels\":{\"day\":\"2026-01-31\"},\"name\":\"a.b-1\"}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {tests: [{queue_pair: [1]}]}      | spec.tests[0].queue_pair is not a field. Did you mean queuePairs?
          {tolerance: {bw: 5%}}             | spec.tolerance.bw is not a field. Use one of: bandwidth, latency.
          {tests: [{operation: write}]}     | spec.tests[0].operation: "write" is not allowed. Did you mean Write?
          {tests: [{transport: 1}]}         | spec.tests[0].transport: "1" is not allowed. Use one of: RC, TCP, UC, UD.
          {tests: [{queuePairs: 8}]}        | spec.tests[0].queuePairs: 8 does not fit here. Write a list, like [a, b].
          {tests: {name: a}}                | spec.tests: an object does not fit here. Write a list, like [a, b].
          {pattern: Ring}                   | spec.pattern: "Ring" does not fit here. Write an object, like {field: value}.
          {storageTests: [{nfs: {server: a, path: /, version: 4.0}}]} | spec.storageTests[0].nfs.version: 4.0 does not fit here. Write it in quotes.
          {tests: [{threads: 1.5}]}         | spec.tests[0].threads: 1.5 does not fit here. Write a whole number, without quotes.
          {tests: [{threads: ""}]}          | spec.tests[0].threads: "" does not fit here. Write a whole number, without quotes.
          {tests: [{verify: 0}]}            | spec.tests[0].verify: 0 does not fit here. Write true or false, without quotes.
          {tests: [{iterations: 5000000000}]} | spec.tests[0].iterations: 5000000000 is out of range. Use 1 to 1000000000.
          """)
  void namesThePlaceTheValueAndTheRemedy(String spec, String message) {
    assertThatThrownBy(() -> read(HEAD + "spec: " + spec))
        .isInstanceOf(InvalidInputException.class)
        .hasMessage(message);
  }

  static Stream<Arguments> filesThatHoldNoOneResource() {
    return Stream.of(
        arguments("# nothing\n", "The file is empty."),
        arguments("tests: []", "names no kind"),
        arguments(PLAIN.replace("RdmaBenchmark", "RDMABenchmark"), "Did you mean RdmaBenchmark?"),
        arguments("kind: Pod", "only the kind \"Pod\""),
        arguments(PLAIN.replace("spec", "Spec"), "Did you mean spec?"),
        arguments(PLAIN.replace("kind", "Kind"), "Did you mean kind?"),
        arguments(PLAIN + "---\n" + PLAIN, "2 documents"),
        arguments(PLAIN.replace("v1alpha1", "v1"), "\"rdmabench.io/v1\" is not known"),
        arguments(HEAD + "tests: []", "whether it belongs under spec"),
        arguments(HEAD + "metadata: {name: <changeme>}", "metadata.name: \"<changeme>\""),
        arguments(PLAIN + "spec: {}", "duplicate key spec"),
        arguments(PLAIN.replace("  tests", "\ttests"), "line 4"),
        arguments("// exported\n" + PLAIN, "lines that start with //"),
        arguments("```yaml\n" + PLAIN + "```\n", "``` lines"),
        arguments(PLAIN.replace("kind: ", "kind:\u00a0"), "no-break spaces"),
        arguments(HEAD + "spec: &loop {tests: [*loop]}", "nests more than 50 deep"),
        arguments(
            IntStream.range(0, 30)
                .mapToObj(i -> "? &a%d [*a%d, *a%2$d]\n".formatted(i + 1, i))
                .collect(joining("", "? &a0 []\n", "")),
            "more than 500,000 values"),
        arguments("#".repeat(ResourceFile.MAX_BYTES + 1), "larger than 3 MiB"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("filesThatHoldNoOneResource")
  void saysWhyAFileIsNoResource(String text, String why) {
    assertThatThrownBy(() -> read(text))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(why);
  }

  @Test
  void aSyntaxErrorGetsNoHintAboutWhatTheFileDoesNotHold() {
    assertThatThrownBy(() -> read(PLAIN + "spec: {}"))
        .hasMessageNotContainingAny("no-break", "```", "//");
  }

  @Test
  void aClustersClientOmitsUnsetFieldsAsWeDo() {
    RdmaBenchmark benchmark =
        read(HEAD + "spec: {rails: [{match: {port: 1}}], tests: [{memory: {}}]}");
    benchmark.setStatus(BenchmarkStatus.EMPTY);

    assertThat(new KubernetesSerialization().asJson(benchmark))
        .doesNotContain("null")
        .isEqualTo(Json.write(benchmark));
  }

  @Test
  void aTypoAnywhereIsReadOrRefusedAndNeverACrash() {
    String sample =
        PLAIN + "  nodes: {selector: {matchLabels: {a: b}}}\n  timeout: 30m\nmetadata: {name: x}\n";
    String keys = " \n:-,[]{}&*!?|>'\"#~0.a";
    var random = new SplittableRandom(7);
    int refused = 0;
    for (int i = 0; i < 3000; i++) {
      int at = random.nextInt(sample.length() - 3);
      String typo =
          new StringBuilder(sample)
              .replace(
                  at,
                  at + random.nextInt(3),
                  String.valueOf(keys.charAt(random.nextInt(keys.length()))))
              .toString();
      Throwable thrown = catchThrowable(() -> read(typo));
      if (thrown != null) {
        assertThat(thrown)
            .as(typo)
            .isInstanceOf(InvalidInputException.class)
            .message()
            .doesNotContain("io.rdmabench", "com.fasterxml");
        refused++;
      }
    }
    assertThat(refused).isBetween(1000, 2900);
  }

  static RdmaBenchmark read(String text) {
    return ResourceFile.read(text.getBytes(UTF_8));
  }
}
