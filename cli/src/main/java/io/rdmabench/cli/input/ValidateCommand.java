package io.rdmabench.cli.input;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.analysis.schedule.Recurrence;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.schedule.ScheduleSpec;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.json.Json;
import io.rdmabench.report.Format;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** Checks a resource with no cluster and no card. */
@Command(
    name = "validate",
    description =
        "Checks a resource offline, prints it with its defaults filled in, and says how long it"
            + " will take.")
public final class ValidateCommand implements Callable<Integer> {

  @CommandLine.Spec private @Nullable CommandSpec command;

  @Option(
      names = {"-f", "--file", "--filename"},
      required = true,
      paramLabel = "FILE",
      description = "Benchmarks and schedules, as YAML or JSON; - reads standard input.")
  private String file = "";

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description = "text (YAML, the default) or json.")
  private Format format = Format.TEXT;

  /** A resource with its defaults filled in, and what there is to say of it. */
  record Checked(ObjectNode filled, String remarks) {}

  @Override
  public Integer call() {
    List<Checked> all = check(Inputs.resourceBytes(file));
    JsonNode output =
        all.size() == 1
            ? all.getFirst().filled()
            : Json.MAPPER
                .createObjectNode()
                .put("apiVersion", "v1")
                .put("kind", "List")
                .set("items", Json.MAPPER.valueToTree(all.stream().map(Checked::filled).toList()));
    CommandLine console = requireNonNull(command).commandLine();
    console.getOut().print(format.ofResource(output));
    console.getOut().flush();
    all.forEach(checked -> console.getErr().println("Valid." + checked.remarks()));
    return 0;
  }

  static List<Checked> check(byte[] content) {
    return ResourceFile.documents(content).stream()
        .map(
            document ->
                document.withLines(
                    () ->
                        document.isSchedule()
                            ? check(document.schedule())
                            : check(document.benchmark())))
        .toList();
  }

  private static Checked check(RdmaBenchmark benchmark) {
    ObjectNode document = Json.MAPPER.valueToTree(benchmark);
    String estimate = fill(document, benchmark.specOrEmpty());
    return new Checked(
        document,
        benchmark.getMetadata().getName() == null
            ? estimate + " It has no metadata.name, which submit makes up and kubectl apply needs."
            : estimate);
  }

  private static Checked check(RdmaBenchmarkSchedule schedule) {
    ScheduleSpec spec = schedule.getSpec();
    Instant now = Instant.now();
    String next =
        Recurrence.of(spec, now)
            .next(now)
            .map(time -> " It next runs at %s.".formatted(time.truncatedTo(ChronoUnit.SECONDS)))
            .orElse("");
    ObjectNode document = Json.MAPPER.valueToTree(schedule);
    try {
      return new Checked(
          document,
          fill(document.withObject("/spec/template"), spec.template().specOrEmpty()) + next);
    } catch (InvalidInputException e) {
      throw e.mapPaths("spec.template."::concat);
    }
  }

  /**
   * Checks a spec, puts it into its owner with its defaults filled in, and says how long it will
   * take.
   */
  private static String fill(ObjectNode owner, BenchmarkSpec spec) {
    Plan plan = Planner.plan(spec, Policy.DEFAULT);
    String estimate = RunEstimate.of(plan);
    owner.set("spec", DefaultedSpec.of(spec, plan));
    return estimate;
  }
}
