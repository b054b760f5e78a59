package io.rdmabench.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A program to run, as a user would. */
public final class Command {
  public static final Path ROOT = Path.of(System.getProperty("rdmabench.root"));

  private final List<String> words;
  private final Map<String, String> environment = new HashMap<>();
  private Path directory = ROOT;
  private byte[] input = new byte[0];
  private boolean inputIsPipe;
  private Duration timeout = Duration.ofMinutes(20);

  /** What a program left behind. */
  public record Result(int exitCode, String out, String err) {
    /** Standard output, of a program that must have succeeded. */
    public String ok() {
      assertThat(exitCode).as("exit code of:%n%s%s", out, err).isZero();
      return out;
    }

    public Report report() {
      assertThat(out).as(err).startsWith("{");
      return Json.read(out, Report.class);
    }
  }

  /** A program in the background. Closing it ends it. */
  public record Running(Process process, Path outFile, Path errFile) implements AutoCloseable {
    public String out() {
      return read(outFile);
    }

    public String err() {
      return read(errFile);
    }

    public Result finish(Duration limit) {
      await()
          .atMost(limit)
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(20))
          .untilAsserted(
              () -> assertThat(process.isAlive()).as(() -> "still running:\n" + err()).isFalse());
      return new Result(process.exitValue(), out(), err());
    }

    @Override
    public void close() {
      process.destroyForcibly().onExit().join();
    }

    private static String read(Path file) {
      try {
        return new String(Files.readAllBytes(file), UTF_8);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private Command(List<String> words) {
    this.words = words;
  }

  public static Command of(Object... words) {
    return new Command(new ArrayList<>()).with(words);
  }

  /** The command line as Maven last packaged it, under the flags of a release. */
  public static Command rdmabench(Object... arguments) {
    return of(
            java(),
            "@" + ROOT.resolve("packaging/jvm.options"),
            "-XX:TieredStopAtLevel=1",
            "-jar",
            ROOT.resolve("cli/target/rdmabench.jar"))
        .with(arguments);
  }

  /** A class of the tests, in a JVM of its own. */
  public static Command mainOf(Class<?> type, Object... arguments) {
    return of(javaWords(type, "-XX:TieredStopAtLevel=1")).with(arguments);
  }

  /** The words that run a class of the tests, with one more flag for its JVM. */
  public static Object[] javaWords(Class<?> type, String jvmFlag) {
    return new Object[] {
      java(),
      "--enable-native-access=ALL-UNNAMED",
      "-XX:+UseSerialGC",
      jvmFlag,
      "-cp",
      System.getProperty("java.class.path"),
      type.getName()
    };
  }

  public static Path java() {
    return Path.of(System.getProperty("java.home"), "bin", "java");
  }

  public Command with(Object... more) {
    Stream.of(more).map(String::valueOf).forEach(words::add);
    return this;
  }

  public Command env(String name, Object value) {
    environment.put(name, String.valueOf(value));
    return this;
  }

  public Command directory(Path working) {
    directory = working;
    return this;
  }

  public Command input(String text) {
    input = text.getBytes(UTF_8);
    return this;
  }

  /** Gives it a network of its own, for a runner, which would listen on this host's address. */
  public Command withOnlyLoopback() {
    words.addAll(
        0, List.of("unshare", "--net", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh"));
    return this;
  }

  /** Leaves standard input open, for the test to write to the process. */
  public Command inputFromPipe() {
    inputIsPipe = true;
    return this;
  }

  public Command timeout(Duration limit) {
    timeout = limit;
    return this;
  }

  public Result run() {
    try (Running running = start()) {
      return running.finish(timeout);
    }
  }

  /** Its output stays in acceptance/target/commands, for when a test fails. */
  public Running start() {
    try {
      Path folder =
          Files.createTempDirectory(
              Files.createDirectories(ROOT.resolve("acceptance/target/commands")), "");
      Files.writeString(folder.resolve("command"), String.join(" ", words));
      var builder =
          new ProcessBuilder(words)
              .directory(directory.toFile())
              .redirectInput(
                  inputIsPipe
                      ? ProcessBuilder.Redirect.PIPE
                      : ProcessBuilder.Redirect.from(
                          Files.write(folder.resolve("in"), input).toFile()))
              .redirectOutput(folder.resolve("out").toFile())
              .redirectError(folder.resolve("err").toFile());
      // No program of a test may find the user's own cluster or token.
      builder.environment().put("KUBECONFIG", "/dev/null");
      builder.environment().put("XDG_STATE_HOME", folder.toString());
      builder
          .environment()
          .keySet()
          .removeIf(
              name -> name.startsWith("KUBERNETES_SERVICE") || name.equals("RDMABENCH_TOKEN"));
      builder.environment().putAll(environment);
      return new Running(builder.start(), folder.resolve("out"), folder.resolve("err"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
