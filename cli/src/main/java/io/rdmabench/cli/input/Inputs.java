package io.rdmabench.cli.input;

import static java.util.Objects.requireNonNullElseGet;

import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.cli.cluster.BenchmarkClient;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.StringFormat;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.input.ResourceDocument;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.runner.host.HostReader;
import io.rdmabench.runner.host.system.SystemFiles;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Reads what the user names on the command line. */
public final class Inputs {
  private static final Duration MAX_WAIT = Duration.ofDays(30);
  private static final String ZIP_MAGIC = "504b";
  private static final String GZIP_MAGIC = "1f8b";

  private Inputs() {}

  /** Makes something of a file, which it calls by this name in its messages. */
  public interface Reading<T> {
    T of(String name, InputStream content) throws IOException;
  }

  /** The file's one benchmark. It is checked here, while a mistake's line can still be told. */
  public static RdmaBenchmark resource(String file) {
    ResourceDocument document = ResourceFile.onlyBenchmark(resourceBytes(file));
    return document.withLines(
        () -> {
          RdmaBenchmark benchmark = document.benchmark();
          var _ = Planner.plan(benchmark.specOrEmpty(), Policy.DEFAULT);
          return benchmark;
        });
  }

  static byte[] resourceBytes(String file) {
    return read(file, "YAML", (_, input) -> input.readNBytes(ResourceFile.MAX_BYTES + 1));
  }

  /** Reads a report that was saved as JSON, gzipped or not, or as a zip. */
  public static Report report(String file) {
    return read(
        file,
        "JSON",
        (name, content) -> {
          var input = new PushbackInputStream(content, 2);
          byte[] start = input.readNBytes(2);
          input.unread(start);
          return switch (HexFormat.of().formatHex(start)) {
            case ZIP_MAGIC -> new CompressedReport(name, input).fromZip();
            case GZIP_MAGIC -> new CompressedReport(name, input).fromGzip();
            default -> ReportFile.read(name, input);
          };
        });
  }

  /** Opens a file of some kind, or for "-", standard input. */
  public static <T> T read(String file, String kind, Reading<T> reading) {
    try (InputStream input = file.equals("-") ? System.in : new FileInputStream(file)) {
      return reading.of(file.equals("-") ? "Standard input" : file, input);
    } catch (IOException e) {
      if (!file.equals("-") && Files.notExists(Path.of(file))) {
        throw new InvalidInputException(
            "There is no file %s. Check the path%s."
                .formatted(file, kind.equals("YAML") ? "; examples/ has some to start from" : ""));
      }
      throw new InvalidInputException(
          "%s cannot be read: %s. Name a readable %s file."
              .formatted(
                  file,
                  String.valueOf(e.getMessage()).replaceFirst("^.* \\((.*)\\)$", "$1"),
                  kind));
    }
  }

  /** Whether a word that may also be a benchmark's name is meant as a file's. */
  public static boolean namesFile(String word) {
    return word.equals("-")
        || word.matches("(?i).*\\.(json|zip|gz)")
        || BenchmarkClient.withoutKind(word).contains("/");
  }

  /** Checks the value of --name. */
  public static String name(String text) {
    if (!StringFormat.NAME.matches(text)) {
      throw new InvalidInputException("--name", StringFormat.NAME.mismatch(text));
    }
    return text;
  }

  public static Duration time(String text) {
    try {
      Duration time = Times.parse(text);
      if (time.compareTo(MAX_WAIT) > 0) {
        throw new IllegalArgumentException(
            "%s is too long. The limit is %s.".formatted(text, Times.format(MAX_WAIT)));
      }
      return time;
    } catch (IllegalArgumentException e) {
      throw new CommandLine.TypeConversionException(e.getMessage());
    }
  }

  /** Reads {@code host}, {@code host:port}, an IPv6 address, or {@code [address]:port}. */
  public static ControlAddress address(String text, int defaultPort) {
    Matcher parts =
        Pattern.compile(
                "(?:\\[([^\\]]+)]|([^:\\s]+))(?::([0-9]{1,5}))?|([\\p{XDigit}:.]*:[\\p{XDigit}:.]*:[\\w:.%]*)")
            .matcher(text.strip());
    if (!parts.matches() || (parts.group(3) != null && Integer.parseInt(parts.group(3)) > 0xffff)) {
      throw new InvalidInputException(
          "\"%s\" is not an address. Write it like gpu-2, 192.0.2.7:%d or [2001:db8::7]:%2$d."
              .formatted(text, defaultPort));
    }
    return new ControlAddress(
        requireNonNullElseGet(
            parts.group(1), () -> requireNonNullElseGet(parts.group(2), () -> parts.group(4))),
        parts.group(3) == null ? defaultPort : Integer.parseInt(parts.group(3)));
  }

  /** Reads a decimal number, or a hexadecimal one such as 0x8001. */
  public static int wholeNumber(String text) {
    try {
      return text.startsWith("0x")
          ? Integer.parseInt(text.substring(2), 16)
          : Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw new CommandLine.TypeConversionException(
          "\"%s\" is not a whole number in range. Write it like 128.".formatted(text));
    }
  }

  public static InetSocketAddress listenAddress(String text, int defaultPort) {
    ControlAddress asked = address(text, defaultPort);
    var address = new InetSocketAddress(asked.host(), asked.port());
    if (address.isUnresolved()) {
      throw new InvalidInputException(
          "--listen: %s does not resolve. Give one of this host's addresses."
              .formatted(asked.host()));
    }
    return address;
  }

  public static Host thisHost() {
    return new HostReader(SystemFiles.LIVE).read(hostname());
  }

  public static String hostname() {
    return new HostReader(SystemFiles.LIVE).hostname().orElse("localhost");
  }
}
