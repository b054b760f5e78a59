package io.rdmabench.acceptance;

import static java.util.stream.Collectors.toMap;

import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Measurement;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A stand-in libibverbs with one device, paced0, of known speed. The head of
 * src/test/c/paced_verbs.c lists its settings.
 */
public final class PacedDevice {
  /**
   * The library, built once for each run of the tests. It has no soname, so that it can be
   * preloaded too.
   */
  public static final Path LIBRARY = compile();

  private PacedDevice() {}

  /** What the device saw of one queue pair, by the names in its audit file. */
  public record Audit(Map<String, Long> figures) {
    public long of(String name) {
      return figures.get(name);
    }

    static Audit parse(String line) {
      String[] words = line.split(" ");
      return new Audit(
          IntStream.range(0, words.length / 2)
              .boxed()
              .collect(toMap(i -> words[2 * i], i -> Long.valueOf(words[2 * i + 1]))));
    }
  }

  /** The command line, on a host whose only device is the paced one. */
  public static Command rdmabench(Object... arguments) {
    return under(Command.rdmabench(arguments));
  }

  public static Command under(Command command) {
    return command.env("LD_LIBRARY_PATH", LIBRARY.getParent());
  }

  /** Reads the file that PACED_AUDIT named. */
  public static List<Audit> audit(Path file) {
    try {
      return Files.readAllLines(file).stream().map(Audit::parse).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Returns how many messages the audit must hold for a measurement: its warm-up, its timed pass,
   * and in a ping-pong the replies.
   */
  public static long messagesPosted(Measurement measured) {
    long warmUp =
        Stream.of(measured.clientConditions(), measured.serverConditions())
            .flatMap(end -> Stream.ofNullable(end.warmUp()))
            .mapToLong(EndpointStats.WarmUp::messages)
            .sum();
    return (warmUp + measured.messages()) * (measured.settings().pingPongs() ? 2 : 1);
  }

  private static Path compile() {
    try {
      Path folder = Files.createDirectories(Command.ROOT.resolve("acceptance/target/paced-device"));
      Path fresh = Files.createTempFile(folder, "build", ".so");
      SharedLibraries.compile("paced_verbs.c", System.getenv("RDMA_CORE") + "/include", fresh);
      // Moved into place, since an earlier build may still be mapped by a running program.
      return Files.move(fresh, folder.resolve("libibverbs.so.1"), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
