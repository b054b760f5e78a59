package io.rdmabench.cli.input;

import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.cli.cluster.BenchmarkClient;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.input.ResourceDocument;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.results.Report;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the files that a user names on the command line. "-" is standard input. */
public final class InputFiles {
  private InputFiles() {}

  /** Parses a file. The name is for error messages. */
  public interface Parser<T> {
    T parse(String name, InputStream content) throws IOException;
  }

  /** Reads the file's one benchmark. It is planned here too, so that each error gets its line. */
  public static RdmaBenchmark resource(String file) {
    ResourceDocument document = ResourceFile.onlyBenchmark(resourceBytes(file));
    return document.withLines(() -> document.benchmark(InputFiles::plan));
  }

  static void plan(BenchmarkSpec spec) {
    var _ = Planner.plan(spec, Policy.DEFAULT);
  }

  static byte[] resourceBytes(String file) {
    return read(file, "YAML", (_, input) -> input.readNBytes(ResourceFile.MAX_BYTES + 1));
  }

  /** Reads a report that was saved as JSON, gzipped or not, or as a zip. */
  public static Report report(String file) {
    return read(file, "JSON", CompressedReport::read);
  }

  /** The same for a report that another run is judged by, or planned from. */
  public static Report measuredReport(String file) {
    Report report = report(file);
    if (report.simulated()) {
      throw new InvalidInputException(
          "%s is from rdmabench simulate, and says nothing about any hardware. Name the report of a real run."
              .formatted(file));
    }
    return report;
  }

  /** The same from a file that is open. The name is for error messages. */
  public static Report report(String name, InputStream content) throws IOException {
    return CompressedReport.read(name, content);
  }

  /** Opens a file and parses it. Its format, such as "YAML", is for error messages. */
  public static <T> T read(String file, String format, Parser<T> parser) {
    try (InputStream input = file.equals("-") ? System.in : new FileInputStream(file)) {
      return parser.parse(file.equals("-") ? "Standard input" : file, input);
    } catch (IOException e) {
      if (!file.equals("-") && Files.notExists(Path.of(file))) {
        throw new InvalidInputException(
            "There is no file %s. Check the path%s."
                .formatted(
                    file, format.equals("YAML") ? "; examples/ has some to start from" : ""));
      }
      throw new InvalidInputException(
          "%s cannot be read: %s. Name a readable %s file."
              .formatted(
                  file,
                  String.valueOf(e.getMessage()).replaceFirst("^.* \\((.*)\\)$", "$1"),
                  format));
    }
  }

  /** Whether an argument names a file rather than a benchmark. */
  public static boolean namesFile(String argument) {
    return argument.equals("-")
        || argument.matches("(?i).*\\.(json|zip|gz)")
        || BenchmarkClient.withoutKind(argument).contains("/");
  }

  /** Refuses a stream that unpacks to far more than its size. */
  public static InputStream gunzip(String name, InputStream content) throws IOException {
    return CompressedReport.gunzip(name, content);
  }
}
