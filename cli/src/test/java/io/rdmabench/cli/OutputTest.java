package io.rdmabench.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmabench.cli.output.OutputFile;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.FutureTask;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where output goes, and what happens when it cannot. */
class OutputTest {
  @TempDir Path inputs;
  @TempDir Path folder;
  private String saved;

  @BeforeEach
  void saveAReport() throws IOException {
    saved = Files.writeString(inputs.resolve("saved.json"), SavedReportTest.REPORT).toString();
  }

  @ParameterizedTest
  @CsvSource({
    "r.html, html",
    "R.HTM, html",
    "r.json, json",
    "r.csv, csv",
    "junit.xml, junit",
    "r.txt, text",
    "json, text"
  })
  void theNameGivesTheFormat(String name, String format) {
    assertThat(writeTo(folder.resolve(name)).out()).isEqualTo("Passed: Fine in µs.\n");

    assertThat(folder.resolve(name)).content(UTF_8).isEqualTo(printed(format));
  }

  @Test
  void soItDoesForZipAndGzipUnlessAFormatIsAskedFor() throws IOException {
    writeTo(folder.resolve("r.zip"));
    writeTo(folder.resolve("r.csv.gz"));
    Invocation.of("report", "-f", saved, "-o", "json", "--output-file", folder + "/r.html");

    assertThat(folder.resolve("r.zip")).content(ISO_8859_1).startsWith("PK");
    assertThat(new GZIPInputStream(Files.newInputStream(folder.resolve("r.csv.gz"))))
        .asString(UTF_8)
        .isEqualTo(printed("csv"));
    assertThat(folder.resolve("r.html")).content(UTF_8).isEqualTo(printed("json"));
  }

  @Test
  void aWriteThatFailsLeavesTheOldFileAndNothingElse() throws IOException {
    Path old = Files.writeString(folder.resolve("old.json"), "good");

    for (Path file : new Path[] {old, folder.resolve("new.json")}) {
      assertThatThrownBy(
              () ->
                  new OutputFile(file)
                      .write(
                          out -> {
                            out.write(new byte[100_000]);
                            throw new IOException("No space left on device");
                          }))
          .hasMessage("No space left on device");
    }

    assertThat(old).hasContent("good");
    assertThat(folder.toFile().list()).containsExactly("old.json");
  }

  @ParameterizedTest
  @CsvSource({"r.html, html", "r.zip, json", "r.csv.gz, csv"})
  void aReportThatFindsNoRoomGoesToStandardOutput(String name, String format) throws IOException {
    Invocation result =
        writeTo(Files.createSymbolicLink(folder.resolve(name), Path.of("/dev/full")));

    assertThat(result.out()).isEqualTo(printed(format));
    assertThat(result.err()).contains(name, "standard output instead, as " + format);
    assertThat(result.exitCode()).isEqualTo(3);
  }

  @Test
  void aLinkStaysALinkAndItsFileKeepsItsMode() throws IOException {
    Path file = Files.writeString(folder.resolve("private"), "old");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-rw----"));
    Path link = Files.createSymbolicLink(folder.resolve("latest.json"), Path.of("private"));
    Path dangling = Files.createSymbolicLink(folder.resolve("next.json"), Path.of("unborn"));

    writeTo(link);
    writeTo(dangling);

    assertThat(link).isSymbolicLink();
    assertThat(file).content(UTF_8).isEqualTo(printed("json"));
    assertThat(Files.getPosixFilePermissions(file))
        .isEqualTo(PosixFilePermissions.fromString("rw-rw----"));
    assertThat(folder.resolve("unborn")).hasSameBinaryContentAs(file);
    assertThat(Files.getPosixFilePermissions(folder.resolve("unborn")))
        .isEqualTo(Files.getPosixFilePermissions(Path.of(saved)));
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 100_000})
  void ourFileInAFolderThatIsNotOursIsWritten(int oldBytes) throws IOException {
    Path file = Files.writeString(folder.resolve("r.json"), "x".repeat(oldBytes));
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("r-x------"));

    assertThat(writeTo(file).exitCode()).isZero();

    assertThat(file).content(UTF_8).isEqualTo(printed("json"));
  }

  @Test
  @Timeout(60)
  void aNamedPipeIsWrittenToAndStays() throws Exception {
    Path pipe = folder.resolve("pipe.json");
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor()).isZero();
    var heard = new FutureTask<>(() -> Files.readString(pipe));
    Thread.ofPlatform().daemon().start(heard);

    writeTo(pipe);

    assertThat(heard.get()).isEqualTo(printed("json"));
    assertThat(Files.isRegularFile(pipe)).isFalse();
  }

  @Test
  void aPlaceThatCannotTakeAFileIsRefusedBeforehand() throws IOException {
    writeTo(folder).isRefused("it is a folder");
    writeTo(folder.resolve("missing/r.json")).isRefused("its folder does not exist");
    writeTo(Files.createSymbolicLink(folder.resolve("loop"), Path.of("loop")))
        .isRefused("cannot be written");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "validate -f ../examples/quick.yaml",
        "compare SAVED SAVED",
        "compare SAVED SAVED -o json",
        "import cvs CVS",
        "report -f SAVED",
        "report -f SAVED --output-file FOLDER/r.json",
        "completion bash",
        "--version",
        "run --help"
      })
  void standardOutputOnAFullDiskIsAnError(String words) throws IOException {
    Path cvs = Files.writeString(inputs.resolve("cvs.json"), "{\"mori_device_list\": \"rdma0\"}");
    String[] arguments = words.split(" ", -1);
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] =
          arguments[i]
              .replace("SAVED", saved)
              .replace("CVS", cvs.toString())
              .replace("FOLDER", folder.toString());
    }
    assertThat(Invocation.of(arguments).exitCode()).isZero();
    var err = new StringWriter();

    try (var full = new PrintStream(new FileOutputStream("/dev/full"), false, UTF_8)) {
      assertThat(Main.execute(new PrintWriter(full, true, UTF_8), new PrintWriter(err), arguments))
          .isEqualTo(3);
    }

    assertThat(err.toString()).contains("error: Standard output could not be written");
  }

  private Invocation writeTo(Path file) {
    return Invocation.of("report", "-f", saved, "--output-file", file.toString());
  }

  private String printed(String format) {
    return Invocation.of("report", "-f", saved, "-o", format).out();
  }
}
