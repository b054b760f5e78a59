package io.rdmabench.cli.cvs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.cli.Invocation;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.RailSpec;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.workload.Workload;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Imports made-up files in the two formats of CVS, and the file that CVS ships. */
class ImportCvsTest {
  private static final String FLAT =
      """
      {"mori_device_list": "rdma0, rdma1", "_example_mori_device_list": "never0", "oob_port": "<changeme>",
       "expected_results": {
         "io_read": {"BUFF_SIZE:32768,TRANSFER_SIZE:256,QP_COUNT:8": {"65536": {"max_bw": "40.5", "avg_lat": "420"}}},
         "io_write": {"BUFF_SIZE:16384,TRANSFER_SIZE:64,QP_COUNT:3": {"1000": {"max_bw": 2}}},
         "ibgda_write": {"PROCS:2": {"1024": {"max_bw": "1"}}}}}
      """;
  private static final String NESTED =
      """
      {"orchestrator": "container", "container": {"image": "<changeme>"}, "master_addr": "gpu-1",
       "_example_env": {"MORI_RDMA_DEVICES": "<changeme>"},
       "env": {"MORI_RDMA_DEVICES": "ionic_0,ionic_1", "MORI_RDMA_TC": "106", "MORI_IB_GID_INDEX": "1", "GLOO_SOCKET_IFNAME": "eno0"},
       "expected_results": {"io_write": {"BUFF_SIZE:32768,TRANSFER_SIZE:128,QP_COUNT:1": {"4194304": {"max_bw": "44", "avg_lat": "<changeme>"}}}}}
      """;

  @TempDir Path folder;

  @Test
  void aKeyOfTheOtherFormatIsNamed() throws IOException {
    assertThat(
            importing(
                    FLAT.replace(
                        "\"oob_port\"", "\"env\": {\"MORI_RDMA_TC\": \"104\"}, \"oob_port\""))
                .err())
        .contains("env: it belongs to the other version");
  }

  @Test
  void eachThresholdIsInATestThatItAppliesTo() throws IOException {
    Invocation imported = importing(FLAT);

    assertThat(thresholdsOf(imported))
        .containsExactly(
            "Read 256 x 65536 on 8: MIN_GBPS 324.0",
            "Read 256 x 65536 on 8: MAX_MEAN_MICROS 420.0",
            "Write 64 x 1000 on 3: MIN_GBPS 16.0");
    assertThat(specOf(imported).rails())
        .extracting(rail -> rail.match().device())
        .containsExactly("rdma0", "rdma1");
    assertThat(imported.err())
        .contains(
            "oob_port is still <changeme>",
            "expected_results.ibgda_write: the GPU starts",
            "write-batch64-qp3 is added for 1 threshold");
  }

  @Test
  void theNewerFormatHasItsOwnCasesAndItsVariables() throws IOException {
    Invocation imported = importing(NESTED);

    assertThat(specOf(imported).tests())
        .extracting(
            TestSpec::operation,
            TestSpec::batchSize,
            test -> test.sweep().to().getStrVal(),
            test -> test.memory().type())
        .containsExactly(
            tuple(Operation.Read, 128, "4Mi", MemorySpec.Type.Rocm),
            tuple(Operation.Read, 256, "128Ki", MemorySpec.Type.Rocm),
            tuple(Operation.Write, 128, "4Mi", MemorySpec.Type.Rocm),
            tuple(Operation.Write, 256, "128Ki", MemorySpec.Type.Rocm));
    assertThat(thresholdsOf(imported)).containsExactly("Write 128 x 4194304 on 1: MIN_GBPS 352.0");
    assertThat(specOf(imported).rails())
        .extracting(rail -> rail.match().device(), RailSpec::dscp, RailSpec::gidIndex)
        .containsExactly(tuple("ionic_0", 26, 1), tuple("ionic_1", 26, 1));
    assertThat(imported.err())
        .contains("container.image is still", "4194304.avg_lat is still", "env.GLOO_SOCKET_IFNAME")
        .doesNotContain("_example");
  }

  @Test
  void theKeysThatTheManualShowsAreRead() throws IOException {
    Invocation imported =
        importing(
            """
            {"mori_device_list": "rdma0", "expected_results": {
              "read": {"16384,128,1": {"8": {"max_bw": "1"}}, "fast": {}}, "write": {"128": {"16": {"max_bw": "2", "p99": "3"}}}}}
            """);

    assertThat(thresholdsOf(imported))
        .containsExactly(
            "Read 128 x 8 on 1: MIN_GBPS 8.0",
            "Write 128 x 16 on 1: MIN_GBPS 16.0",
            "Write 128 x 16 on 8: MIN_GBPS 16.0");
    assertThat(imported.err())
        .contains("expected_results.read.fast: its key names no batch size", "128.16.p99");
  }

  @Test
  void theClusterFileGivesItsNodesAndKeepsItsSecrets() throws IOException {
    Path cluster =
        Files.writeString(
            folder.resolve("cluster.json"),
            """
            {"password": "hunter2", "node_dict": {"GPU-2": {}, "192.0.2.7": {}, "{xx.xx.xx.xx|hostname}": {}, "GPU-2": {}}}
            """);
    Invocation imported = importing(FLAT, "--cluster-file", cluster.toString());

    assertThat(specOf(imported).nodes().names()).containsExactly("gpu-2", "192.0.2.7");
    assertThat(imported.err())
        .contains(
            "{xx.xx.xx.xx|hostname} in", "holds addresses (192.0.2.7)", "repeats a key in line 1")
        .doesNotContain("hunter2");
    Invocation.of("import", "cvs", cluster.toString())
        .isRefused("is a cluster file", "--cluster-file");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aFileFromWindowsWithCommentsMeansTheSame(String encoding) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("windows.json"),
            "\ufeff" + "# MI355\r\n" + FLAT.replace("2}}}", "2,}}}").replace("\n", " // why\r\n"),
            Charset.forName(encoding));

    assertThat(Invocation.of("import", "cvs", file.toString())).isEqualTo(importing(FLAT));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          "40.5"             | "40,5"      | 65536.max_bw: "40,5" is not a limit
          "40.5"             | null        | 65536.max_bw: null is not a limit
          "420"              | "0"         | microseconds above zero
          "65536"            | "64K"       | "64K" is not a count or a size
          rdma0, rdma1       | ^rdma0      | "^rdma0" is not the name of a device
          QP_COUNT:3         | QP_COUNT:9999 | asks for what a benchmark cannot do
          {"max_bw": 2}      | 2           | 1000 must be an object
          "1"}}}}}           | "1"}        | is cut short
          "1"}}}}}           | "1" 2}}}}}  | not valid JSON in line 5
          "1"}}}}}           | "1"}}}}} {} | a second document, from line 5
          avg_lat            | avg_Lat     | line 3: "avg_Lat" is not known. Did you mean avg_lat?
          QP_COUNT:3         | QP_CONT:3   | line 4: "QP_CONT" is not known. Did you mean QP_COUNT?
          io_write           | IO_WRITE    | line 4: "IO_WRITE" is not known. Did you mean io_write?
          expected_results   | expected_result | line 2: "expected_result" is not known. Did you mean expected_results?
          """)
  void aMistakeIsNamed(String good, String bad, String words) throws IOException {
    importing(FLAT.replace(good, bad)).isRefused(words);
  }

  @Test
  void aKeyIsRepeatedOnlyWithinOneObject() throws IOException {
    assertThat(importing(FLAT).err()).doesNotContain("repeats a key");
    assertThat(importing(FLAT.replace("\"max_bw\": 2", "\"max_bw\": 1, \"max_bw\": 2")).err())
        .contains("repeats a key in line 4");
  }

  @Test
  void anotherSuitesFileIsRefused() throws IOException {
    importing("{\"rccl\": {}}").isRefused("not a MORI configuration");
    importing("").isRefused("is empty");
    importing("[".repeat(51)).isRefused("nests more than 50 deep");
    importing(" ".repeat(CvsFile.MAX_BYTES + 1)).isRefused("larger than 4 MiB");
  }

  @Test
  @EnabledIfEnvironmentVariable(named = "RDMABENCH_TEST_HOSTS", matches = ".+")
  void theThresholdsThatCvsShipsAndNeverChecksApply() {
    Invocation imported =
        Invocation.of(
            "import", "cvs", System.getenv("RDMABENCH_TEST_HOSTS") + "/mi35x_mori_config.json");

    assertThat(thresholdsOf(imported))
        .hasSize(8)
        .contains(
            "Read 128 x 524288 on 2: MIN_GBPS 360.0",
            "Write 128 x 1048576 on 2: MIN_GBPS 368.0",
            "Write 128 x 1048576 on 2: MAX_MEAN_MICROS 2500.0");
    assertThat(specOf(imported).rails()).isNull();
    assertThat(imported.err().lines().filter(line -> line.contains("<changeme>"))).hasSize(6);
    assertThat(imported.err()).contains("ibgda_write", "53.69 GB/s", "runner.hostVerbs");
  }

  @Test
  void aTypoAnywhereIsReadOrRefusedAndNeverACrash() {
    var random = new Random(8);
    List<String> typos =
        List.of(
            "",
            "0",
            "9999999999",
            "-",
            ".",
            ",",
            ":",
            "\"",
            "_",
            "e9",
            " ",
            "null",
            "[]",
            "{}",
            "<changeme>");
    int refused = 0;
    for (int i = 0; i < 600; i++) {
      String sample = i % 2 == 0 ? FLAT : NESTED;
      // Whole values too, since most typos within one only break the syntax.
      MatchResult part =
          pick(
              random,
              Pattern.compile(i % 4 < 2 ? "\\w" : "\"[^\"]*\"(?!:)|\\{[^{}]*}")
                  .matcher(sample)
                  .results()
                  .toList());
      String typo =
          sample.substring(0, part.start()) + pick(random, typos) + sample.substring(part.end());
      Throwable thrown =
          catchThrowable(
              () ->
                  CvsImport.of(
                      CvsFile.read("file", typo.getBytes(UTF_8)),
                      Optional.empty(),
                      MemorySpec.Type.Host));
      if (thrown != null) {
        assertThat(thrown).as(typo).isInstanceOf(InvalidInputException.class);
        refused++;
      }
    }
    assertThat(refused).isBetween(100, 550);
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private Invocation importing(String config, String... flags) throws IOException {
    Path file = Files.writeString(folder.resolve("mori.json"), config);
    return Invocation.of(
        Stream.concat(Stream.of("import", "cvs", file.toString()), Stream.of(flags))
            .toArray(String[]::new));
  }

  private static BenchmarkSpec specOf(Invocation imported) {
    assertThat(imported.exitCode()).as(imported.err()).isZero();
    return ResourceFile.read(imported.out().getBytes(UTF_8)).specOrEmpty();
  }

  /** Lists each threshold with each workload that it applies to. */
  private static List<String> thresholdsOf(Invocation imported) {
    Plan plan = Planner.plan(specOf(imported), Policy.DEFAULT);
    return IntStream.range(0, plan.workloads().size())
        .boxed()
        .flatMap(
            position -> {
              Workload workload = plan.workloads().get(position);
              return plan.testOf(position).thresholds().stream()
                  .filter(limit -> limit.covers(workload))
                  .map(
                      limit ->
                          "%s %d x %d on %d: %s %s"
                              .formatted(
                                  workload.settings().operation(),
                                  workload.settings().batchSize(),
                                  workload.messageSizeBytes(),
                                  workload.queuePairs(),
                                  limit.kind(),
                                  limit.value()));
            })
        .toList();
  }
}
