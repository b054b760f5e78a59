package io.rdmabench.acceptance.compatibility;

import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import io.prometheus.client.Collector;
import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.InProcess;
import io.rdmabench.cli.Main;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import io.rdmabench.runner.host.system.SystemFiles;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** All that scripts and dashboards may rely on and no schema holds, one fact a line. */
final class PublicNames {
  private static final Map<String, String> DOCUMENTS =
      Map.of(
          "report", Report.class.getName(),
          "compare", "io.rdmabench.model.comparison.ComparisonReport",
          "resources", "io.rdmabench.cli.host.ResourcesCommand$CensusDocument",
          "doctor", "io.rdmabench.cli.plugin.DoctorCommand$DoctorReport");

  private static final Path METRICS =
      Command.ROOT.resolve("operator/src/main/java/io/rdmabench/operator/metrics");

  private final CommandLine root = Main.commands();
  private final Set<String> lines = new TreeSet<>();

  private PublicNames() {}

  static Set<String> all() throws IOException {
    var names = new PublicNames();
    names.root.getSubcommands().forEach((name, command) -> names.addCommand(name, command));
    names.addExitCodesAndColumns();
    Stream.of(Reason.values()).forEach(reason -> names.lines.add("reason " + reason));
    try {
      for (var document : DOCUMENTS.entrySet()) {
        names.addJson(
            "json " + document.getKey() + " ",
            Json.MAPPER.constructType(Class.forName(document.getValue())));
      }
      names.addOperatorMetrics();
      names.addOperatorCounter();
      names.addHostMetrics();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("A class has been renamed: rename it here too.", e);
    }
    return names.lines;
  }

  private void addCommand(String name, CommandLine command) {
    if (command.getCommandSpec().usageMessage().hidden()) {
      return;
    }
    lines.add("command " + name);
    command
        .getCommandSpec()
        .positionalParameters()
        .forEach(argument -> lines.add("argument %s %s".formatted(name, argument.index())));
    for (OptionSpec option : command.getCommandSpec().options()) {
      for (String flag : option.names()) {
        lines.add("flag %s %s%s".formatted(name, flag, option.arity().max() == 0 ? "" : " VALUE"));
        if (option.negatable()) {
          lines.add("flag %s --no-%s".formatted(name, flag.substring(2)));
        }
      }
      if (option.type().isEnum()) {
        Stream.of(option.type().getEnumConstants())
            .map(value -> option.longestName() + "=" + value.toString().toLowerCase(Locale.ROOT))
            .filter(word -> takes(name + " " + word))
            .forEach(word -> lines.add("flag %s %s".formatted(name, word)));
      }
    }
    command
        .getSubcommands()
        .forEach((inner, subcommand) -> addCommand(name + " " + inner, subcommand));
  }

  private boolean takes(String line) {
    Throwable refusal = catchThrowable(() -> root.parseArgs(line.split(" ")));
    return refusal == null || refusal instanceof CommandLine.MissingParameterException;
  }

  /** As the command line really gives them. */
  private void addExitCodesAndColumns() throws IOException {
    Path file = Files.createTempFile("rdmabench", ".json");
    try {
      lines.add("exit bad-input " + InProcess.run("report", "-f", file).exitCode());
      for (Phase phase : Stream.of(Phase.values()).filter(Phase::isFinal).toList()) {
        Files.writeString(
            file,
            Json.write(
                Map.of(
                    "apiVersion",
                    RdmaBenchmark.API_VERSION,
                    "kind",
                    Report.KIND,
                    "phase",
                    phase,
                    "message",
                    "",
                    "hosts",
                    List.of(),
                    "findings",
                    List.of())));
        lines.add(
            "exit %s %d"
                .formatted(phase, InProcess.run("report", "--exit-code", "-f", file).exitCode()));
      }
      Stream.of(InProcess.run("report", "-o", "csv", "-f", file).ok().strip().split(","))
          .forEach(column -> lines.add("csv " + column));
    } finally {
      Files.delete(file);
    }
  }

  /** By path, since the names of Java's types are not public. The CRD has the spec. */
  private void addJson(String path, JavaType type) {
    if (type.isContainerType()) {
      addJson(path + (type.isMapLikeType() ? ".*" : "[]"), type.getContentType());
    } else if (type.isEnumType()) {
      Stream.of(type.getRawClass().getEnumConstants())
          .forEach(value -> lines.add(path + " = " + value));
    } else if (type.isRecordType() && !type.hasRawClass(BenchmarkSpec.class)) {
      for (BeanPropertyDefinition field :
          Json.MAPPER.getSerializationConfig().introspect(type).findProperties()) {
        addJson(path + "." + field.getName(), field.getPrimaryType());
      }
    } else {
      lines.add(path + " " + jsonType(type.getRawClass().getSimpleName().toLowerCase(Locale.ROOT)));
    }
  }

  private static String jsonType(String javaType) {
    return switch (javaType) {
      case "int", "integer", "long" -> "integer";
      case "double" -> "number";
      case "instant" -> "time";
      case "benchmarkspec" -> "spec";
      case "string", "boolean" -> javaType;
      default -> throw new IllegalArgumentException("Say how JSON has a " + javaType);
    };
  }

  /** Read from their declarations, since a scrape has only those that have a value. */
  private void addOperatorMetrics() throws ReflectiveOperationException {
    for (String file : METRICS.toFile().list((_, name) -> name.matches("\\w+\\.java"))) {
      for (Field constant :
          Class.forName("io.rdmabench.operator.metrics." + file.replace(".java", ""))
              .getDeclaredFields()) {
        if (constant.getType().getSimpleName().equals("Gauge")) {
          constant.setAccessible(true);
          Object metric = constant.get(null);
          addMetric("rdmabench_" + fieldOf(metric, "name"), "gauge", fieldOf(metric, "labels"));
        }
      }
    }
  }

  /** It is declared nowhere but where it is counted, which takes a running operator. */
  private void addOperatorCounter() throws IOException {
    Pattern.compile("(?s)new CounterMetricFamily\\(\\s*\"(\\w+)\".*?List\\.of\\(\"(.*?)\"\\)")
        .matcher(Files.readString(METRICS.resolve("MetricsCollector.java")))
        .results()
        .forEach(
            counter ->
                addMetric(counter.group(1), "counter", List.of(counter.group(2).split("\", \""))));
  }

  private void addHostMetrics() throws ReflectiveOperationException {
    var constructor =
        Class.forName("io.rdmabench.cli.host.HostMetrics").getDeclaredConstructors()[0];
    constructor.setAccessible(true);
    var noHost = new SystemFiles(Baseline.CHART);
    for (var family :
        ((Collector) constructor.newInstance(noHost, "node", (Supplier<List<?>>) List::of))
            .collect()) {
      addMetric(
          family.name + (family.type == Collector.Type.COUNTER ? "_total" : ""),
          family.type.name(),
          fieldOf(family, "labelNames"));
    }
  }

  private void addMetric(String name, String type, Object labels) {
    lines.add("metric %s %s".formatted(name, type.toLowerCase(Locale.ROOT)));
    ((List<?>) labels).forEach(label -> lines.add("metric %s label %s".formatted(name, label)));
  }

  private static Object fieldOf(Object owner, String name) throws ReflectiveOperationException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }
}
