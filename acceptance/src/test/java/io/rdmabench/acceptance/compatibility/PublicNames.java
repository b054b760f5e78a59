package io.rdmabench.acceptance.compatibility;

import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import io.rdmabench.acceptance.InProcess;
import io.rdmabench.cli.Main;
import io.rdmabench.cli.host.HostMetric;
import io.rdmabench.cli.host.ResourcesCommand;
import io.rdmabench.cli.plugin.DoctorCommand;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.comparison.ComparisonReport;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import io.rdmabench.operator.metrics.OperatorMetric;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Lists the public names that no schema holds: commands, flags, JSON fields, columns, reasons and
 * metrics.
 */
final class PublicNames {
  private static final Map<String, Class<?>> DOCUMENTS =
      Map.of(
          "report",
          Report.class,
          "compare",
          ComparisonReport.class,
          "resources",
          ResourcesCommand.ResourcesDocument.class,
          "doctor",
          DoctorCommand.DoctorReport.class);

  private final CommandLine root = Main.commands();
  private final Set<String> lines = new TreeSet<>();

  private PublicNames() {}

  static Set<String> all() throws IOException {
    var names = new PublicNames();
    names.root.getSubcommands().forEach((name, command) -> names.addCommand(name, command));
    names.addExitCodesAndColumns();
    Stream.of(Reason.values()).forEach(reason -> names.lines.add("reason " + reason));
    DOCUMENTS.forEach(
        (name, type) -> names.addJson("json " + name + " ", Json.MAPPER.constructType(type)));
    for (OperatorMetric metric : OperatorMetric.values()) {
      names.addMetric(metric.metricName(), metric.labels());
    }
    for (HostMetric metric : HostMetric.values()) {
      names.addMetric(metric.metricName(), metric.labels());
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

  /** Takes them from the output of the real command. */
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

  /**
   * Lists JSON fields by path, since the names of Java's types are not public. The CRD has the
   * spec's fields.
   */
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
      case "forwardingtable" -> "string";
      case "string", "boolean" -> javaType;
      default -> throw new IllegalArgumentException("Say how JSON has a " + javaType);
    };
  }

  private void addMetric(String name, List<String> labels) {
    lines.add("metric %s %s".formatted(name, name.endsWith("_total") ? "counter" : "gauge"));
    labels.forEach(label -> lines.add("metric %s label %s".formatted(name, label)));
  }
}
