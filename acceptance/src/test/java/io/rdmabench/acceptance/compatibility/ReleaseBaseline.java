package io.rdmabench.acceptance.compatibility;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.rdmabench.acceptance.Command;
import io.rdmabench.model.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;

/** What one release promised and wrote. docs/development/releasing.md lists its files. */
public record ReleaseBaseline(Path folder) {
  static final Path CHART = Command.ROOT.resolve("helm/rdmabench");

  private static final Path ALL = Command.ROOT.resolve("acceptance/src/test/baselines");

  public static Stream<ReleaseBaseline> all() {
    return Stream.of(ALL.toFile().listFiles())
        .sorted()
        .map(release -> new ReleaseBaseline(release.toPath()));
  }

  /** That of the release in this tree, which need not exist yet. */
  public static ReleaseBaseline current() {
    return new ReleaseBaseline(
        ALL.resolve(read(CHART.resolve("Chart.yaml")).get("appVersion").asText()));
  }

  /** The benchmark and its ConfigMaps, as a list from kubectl get. */
  public Path storedRun() {
    return folder.resolve("stored-run.yaml");
  }

  /** What the command line made of the stored run. */
  public Path report() {
    return folder.resolve("report.json");
  }

  Path names() {
    return folder.resolve("names.txt");
  }

  /** Writes all that takes no cluster. */
  public void writeSchemasAndNames() throws IOException {
    Files.createDirectories(folder.resolve("crds"));
    for (Path schema : schemasIn(CHART)) {
      Files.copy(
          CHART.resolve(schema), folder.resolve(schema), StandardCopyOption.REPLACE_EXISTING);
    }
    Files.write(names(), PublicNames.all());
  }

  /** The CRDs and the schema of the chart's values, by their paths within the folder. */
  static List<Path> schemasIn(Path folder) {
    return Stream.concat(
            Stream.of(folder.resolve("crds").toFile().list())
                .sorted()
                .map(name -> Path.of("crds", name)),
            Stream.of(Path.of("values.schema.json")))
        .toList();
  }

  public static JsonNode read(Path file) {
    try {
      return (file.toString().endsWith(".json") ? Json.MAPPER : new YAMLMapper())
          .readTree(file.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return folder.getFileName().toString();
  }
}
