package io.rdmabench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.model.json.Json;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands that read saved reports, which need no cluster. */
class SavedReportTest {
  static final String REPORT =
      """
      {"apiVersion": "rdmabench.io/v1alpha1", "kind": "RdmaBenchmarkReport", "phase": "Passed", "message": "Fine in µs.",
       "measurements": [{
         "test": "write-bw", "messageSizeBytes": 65536, "queuePairs": 1, "round": 1, "retest": false, "verified": true,
         "client": {"node": "a", "rail": "rail0", "device": "mlx5_0", "port": 1},
         "server": {"node": "b", "rail": "rail0", "device": "mlx5_0", "port": 1},
         "messages": 1491000, "seconds": 2.0, "messagesPerSecond": 745500, "bandwidthGbps": {"mean": 390.9, "min": 1.0, "max": 391.7},
         "settings": {"operation": "Write", "measure": "Bandwidth", "transport": "RC", "threads": 1, "txDepth": 128, "postList": 1, "signalEvery": 1,
           "bidirectional": false, "sharedReceiveQueue": false, "completion": "Poll", "verify": true, "memory": {"type": "Host"}},
         "route": {"mtuBytes": 4096, "dscp": 0, "serviceLevel": 0},
         "clientConditions": {"cpuPercent": 99, "heapAllocatedBytes": 0, "registeredBytes": 65536}}],
       "hosts": [{"node": "a", "ports": [], "lockableBytes": 8388608, "grantedFunctions": {}, "unreadable": []}],
       "findings": []}
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "text, 390.9",
    "json, '\"mean\" : 390.9'",
    "html, <html",
    "csv, ',390.9,'",
    "junit, <testsuites"
  })
  void isPrintedInEachFormat(String format, String part) throws IOException {
    Invocation printed = Invocation.of("report", "-f", save("report.json", REPORT), "-o", format);

    assertThat(printed.out()).as(printed.err()).contains(part);
    assertThat(printed.exitCode()).isZero();
  }

  @Test
  void aZipIsReadAgainUnlessItIsCutShort() throws IOException {
    String json = save("report.json", REPORT);
    Path zip = folder.resolve("report.zip");
    assertThat(
            Invocation.of("report", "-f", json, "-o", "zip", "--output-file", zip.toString()).out())
        .isEqualTo("Passed: Fine in µs.\n");

    assertThat(Invocation.of("report", "-f", zip.toString()))
        .isEqualTo(Invocation.of("report", "-f", json));
    Files.write(zip, Arrays.copyOf(Files.readAllBytes(zip), 300));
    Invocation.of("report", "-f", zip.toString()).isRefused("cut short");
  }

  @Test
  void aGzippedOneIsReadUnlessItIsCutShortOrUnpacksToFarTooMuch() throws IOException {
    Path file = gzip(REPORT);
    Invocation plain = Invocation.of("report", "-f", save("report.json", REPORT));

    assertThat(Invocation.of("report", "-f", file.toString())).isEqualTo(plain);
    assertThat(Invocation.of("compare", file.toString(), file.toString()).exitCode()).isZero();

    byte[] whole = Files.readAllBytes(file);
    for (int length : new int[] {3, 300, whole.length - 1}) {
      Files.write(file, Arrays.copyOf(whole, length));
      Invocation.of("report", "-f", file.toString()).isRefused("cut short");
    }
    Invocation.of("report", "-f", gzip("{\"tests\": [" + " ".repeat(17 << 20)).toString())
        .isRefused("more than 500 times its size");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "fabric/ fabric/report.json",
        "a/b/notes.json a/b/logs/n1.log a/b/report.json",
        "__MACOSX/fabric/._report.json fabric/report.json",
        "r\u00e9sultats\\report.json",
        "Nightly-Report.JSON"
      })
  void aZipThatWasPackedByHandIsRead(String entries) throws IOException {
    assertThat(Invocation.of("report", "-f", zip(entries, REPORT)))
        .isEqualTo(Invocation.of("report", "-f", save("report.json", REPORT)));
  }

  @Test
  void aZipWithNoSingleWholeReportIsRefused() throws IOException {
    Invocation.of("report", "-f", zip("old/report.json new/report.json", REPORT))
        .isRefused("more than one report: old/report.json and new/report.json");
    Invocation.of("report", "-f", zip("fabric/report.html", REPORT))
        .isRefused("holds no report.json");
    Invocation.of("report", "-f", zip("fabric/report.json", REPORT.substring(0, 200)))
        .isRefused("fabric/report.json in ", "cut short");
  }

  private Path gzip(String text) throws IOException {
    Path file = folder.resolve("report.json.gz");
    try (var gzip = new GZIPOutputStream(Files.newOutputStream(file))) {
      gzip.write(text.getBytes(UTF_8));
    }
    return file;
  }

  /** Only the entries that are named like a report hold one. Names are in Windows' code page. */
  private String zip(String entries, String report) throws IOException {
    Path file = folder.resolve("by-hand.zip");
    try (var zip = new ZipOutputStream(Files.newOutputStream(file), Charset.forName("IBM437"))) {
      for (String entry : entries.split(" ", -1)) {
        zip.putNextEntry(new ZipEntry(entry));
        zip.write((entry.matches("(?i).*(?<!_)report.json") ? report : "{}").getBytes(UTF_8));
      }
    }
    return file.toString();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE"})
  void oneFromWindowsOrWithNewFieldsMeansTheSame(String encoding) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("other.json"),
            "\ufeff"
                + REPORT.replace("\"phase\"", "\"novelty\": [{}], \"phase\"").replace("\n", "\r\n"),
            Charset.forName(encoding));

    assertThat(Invocation.of("report", "-f", file.toString()))
        .isEqualTo(Invocation.of("report", "-f", save("report.json", REPORT)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          v1alpha1            | v1beta1        | from a newer version: its apiVersion is rdmabench.io/v1beta1
          "RC"                | "DC"           | "DC" at measurements[0].settings.transport
          RdmaBenchmarkReport | RdmaBenchmark  | is of kind "RdmaBenchmark"
          "mean": 390.9,      | ``             | measurements[0].bandwidthGbps.mean is missing
          390.9               | null           | measurements[0].bandwidthGbps.mean is missing
          390.9               | "fast"         | damaged in line 6, at measurements[0].bandwidthGbps.mean
          "findings": []}     | "findings": []}{} | goes on after the report
          "findings": []}     | "findings": [],} | damaged in line 12
          {"apiVersion"       | {"tests": 3, "kind": "Suite", "apiVersion" | is of kind "Suite"
          {"apiVersion"       | {"tests": 3, "apiVersion" | damaged in line 1, at tests
          {"apiVersion"       | Passed {"a"    | not a report in JSON
          """)
  void aFaultyOneIsRefused(String good, String bad, String words) throws IOException {
    Invocation.of("report", "-f", save("report.json", REPORT.replace(good, bad))).isRefused(words);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{",
        "v1al",
        "\"Pass",
        "\"retest\": fal",
        "\"seconds\": 2.",
        "\"round\": 1,",
        "\"mean\": 39",
        "\"findings\": []"
      })
  void oneThatIsCutShortSaysSo(String end) throws IOException {
    Invocation.of(
            "report",
            "-f",
            save("report.json", REPORT.substring(0, REPORT.indexOf(end) + end.length())))
        .isRefused("is cut short");
  }

  @Test
  void oneBeyondALimitIsToldWhichLimit() throws IOException {
    Invocation.of("report", "-f", save("report.json", "{\"a\": " + "[".repeat(1001)))
        .isRefused("beyond a limit in line 1", "nesting depth (1001)", "allowed (1000).");
  }

  @Test
  void aComparisonShowsTheDropAndWhatChangedThere() throws IOException {
    String earlier = save("earlier.json", REPORT);
    String later =
        save(
            "later.json",
            REPORT
                .replace("390.9", "195")
                .replace("8388608", "65536")
                .replace("\"b\"", "\"b\\u001b[2J\""));
    Invocation compared = Invocation.of("compare", earlier, later);

    assertThat(compared.out())
        .contains(
            "a/mlx5_0 with b\\x1b[2J",
            "390.9 Gb/s → 195 Gb/s (-50%)",
            "Changed on those hosts:\n  a: lockableBytes 8388608 → 65536")
        .doesNotContain("\u001b");
    assertThat(compared.exitCode()).isOne();
    assertThat(
            Json.read(Invocation.of("compare", earlier, later, "-o", "json").out(), JsonNode.class)
                .at("/slower/0/change/before")
                .asDouble())
        .isEqualTo(390.9);
    assertThat(Invocation.of("compare", later, earlier).exitCode()).isZero();
    Invocation.of("compare", earlier, later, "--latency-tolerance", "2")
        .isRefused("--latency-tolerance: \"2\"");
  }

  @Test
  void aComparisonListsAnEarlierFailureThatWasNotTestedAgain() throws IOException {
    String failure =
        """
        "findings": [{"severity": "Failure", "reason": "PortDown", "node": "c", "device": "mlx5_1",
          "message": "It is down.", "remedy": "Check its cable."}]\
        """;
    String failed = save("failed.json", REPORT.replace("\"findings\": []", failure));

    Invocation compared = Invocation.of("compare", failed, save("retry.json", REPORT));

    assertThat(compared.out())
        .contains("Failed earlier and not tested again:\n  c/mlx5_1 (PortDown)\n")
        .endsWith("\nFailed earlier and not tested again: c/mlx5_1. Nothing got slower.\n");
    assertThat(compared.exitCode()).isZero();
  }

  @Test
  void runsWithNothingInCommonDoNotPass() throws IOException {
    Invocation compared =
        Invocation.of(
            "compare",
            save("a.json", REPORT),
            save("b.json", REPORT.replace("\"txDepth\": 128", "\"txDepth\": 1")));

    assertThat(compared.out())
        .contains("other settings: txDepth 128 → 1", "Error: Nothing could be compared");
    assertThat(compared.exitCode()).isEqualTo(3);
  }

  private String save(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text).toString();
  }

  @ParameterizedTest
  @ValueSource(strings = {"report.json", "another"})
  void aZipThatUnpacksToFarTooMuchIsRefused(String entry, @TempDir Path elsewhere)
      throws IOException {
    Path file = elsewhere.resolve("large.zip");
    try (var zip = new ZipOutputStream(Files.newOutputStream(file))) {
      zip.putNextEntry(new ZipEntry(entry));
      zip.write(("{" + " ".repeat(17 << 20)).getBytes(UTF_8));
    }

    Invocation.of("report", "-f", file.toString()).isRefused("more than 500 times its size");
  }
}
