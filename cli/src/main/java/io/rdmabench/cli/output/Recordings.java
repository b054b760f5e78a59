package io.rdmabench.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rdmabench.cli.command.CommandException;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import io.rdmabench.runner.host.system.SystemFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Saves a host's sysfs and procfs files for a bug report, and finds them in an unpacked archive. It
 * runs the script rdmabench-record, which users also run on hosts without Java.
 */
public final class Recordings {
  private static final String TOP_FOLDER = "rdmabench-host";
  private static final Duration TIMEOUT = Duration.ofMinutes(10);

  private Recordings() {}

  /** The folder itself, or the recording that was unpacked in it. */
  public static Path rootIn(Path folder) {
    if (Files.isRegularFile(folder)) {
      throw new InvalidInputException(
          "--root: %s is a file. Unpack it (tar -xzf %1$s), and name the folder that holds sys/."
              .formatted(folder));
    }
    return Stream.of(folder, folder.resolve(TOP_FOLDER))
        .filter(
            root ->
                Files.isDirectory(root.resolve("sys")) || Files.isDirectory(root.resolve("proc")))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "--root: %s %s. Name the folder that holds sys/ and proc/."
                        .formatted(
                            folder,
                            Files.exists(folder) ? "holds no recorded host" : "does not exist")));
  }

  /** Writes the archive, and returns the script's output. */
  public static String save(SystemFiles files, Report report, Path archive) {
    try (InputStream script =
        requireNonNull(Recordings.class.getResourceAsStream("rdmabench-record"))) {
      Path json =
          Files.writeString(
              Files.createTempFile("rdmabench", ".json"),
              Json.MAPPER.valueToTree(report).toPrettyString());
      try {
        var shell =
            new ProcessBuilder(
                    "sh",
                    "-c",
                    new String(script.readAllBytes(), UTF_8),
                    "rdmabench-record",
                    archive.toAbsolutePath().toString(),
                    files.root().toString())
                .redirectErrorStream(true);
        shell.environment().put("RDMABENCH_RECORD_REPORT", json.toString());
        return finish(shell.start());
      } finally {
        Files.delete(json);
      }
    } catch (IOException e) {
      throw new CommandException(
          "The host could not be recorded: %s. It needs sh, tar and gzip."
              .formatted(e.getMessage()));
    }
  }

  private static String finish(Process process) throws IOException {
    CompletableFuture.delayedExecutor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
        .execute(process::destroy);
    String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    if (process.onExit().join().exitValue() != 0) {
      throw new InvalidInputException("--record: " + output.replace("error: ", ""));
    }
    return output;
  }
}
