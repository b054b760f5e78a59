package io.rdmabench.cli.input;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.analysis.schedule.Recurrence;
import io.rdmabench.cli.command.Subcommand;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.schedule.ScheduleSpec;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.input.ResourceDocument;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.json.Json;
import io.rdmabench.report.Format;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Checks a resource with no cluster and no card. */
@Command(
    name = "validate",
    description =
        "Checks a resource offline, prints it with its defaults filled in, and says how long it"
            + " will take.")
public final class ValidateCommand extends Subcommand {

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

  /** A resource with its defaults filled in, and the sentences to print after "Valid." */
  record Checked(ObjectNode filled, String remarks) {}

  private record ResourceList(String apiVersion, String kind, List<ObjectNode> items) {}

  @Override
  public Integer call() {
    List<Checked> all = check(InputFiles.resourceBytes(file));
    List<ObjectNode> items = all.stream().map(Checked::filled).toList();
    Object resource = items.size() == 1 ? items.getFirst() : new ResourceList("v1", "List", items);
    out().print(format.ofResource(resource));
    out().flush();
    all.forEach(checked -> err().println("Valid." + checked.remarks()));
    return 0;
  }

  static List<Checked> check(byte[] content) {
    var all = new ArrayList<Checked>();
    InvalidInputException.checkAll(
        ResourceFile.documents(content).stream()
            .<Runnable>map(document -> () -> all.add(document.withLines(() -> check(document))))
            .toList());
    return all;
  }

  private static Checked check(ResourceDocument document) {
    return document.isSchedule()
        ? check(document.schedule(ValidateCommand::checkSpec))
        : check(document.benchmark(InputFiles::plan));
  }

  private static void checkSpec(ScheduleSpec spec) {
    InvalidInputException.checkAll(
        List.of(
            () -> Recurrence.of(spec, Instant.now()),
            () -> {
              try {
                InputFiles.plan(spec.template().specOrEmpty());
              } catch (InvalidInputException e) {
                throw e.mapPaths("spec.template."::concat);
              }
            }));
  }

  private static Checked check(RdmaBenchmark benchmark) {
    ObjectNode document = Json.MAPPER.valueToTree(benchmark);
    String remarks = fill(document, benchmark.specOrEmpty());
    if (benchmark.name() == null) {
      remarks += " It has no metadata.name, which submit makes up and kubectl apply needs.";
    }
    return new Checked(document, remarks);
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
    String estimate = fill(document.withObject("/spec/template"), spec.template().specOrEmpty());
    return new Checked(document, estimate + next);
  }

  /** Plans a spec, sets it in its owner with the defaults filled in, and returns its estimate. */
  private static String fill(ObjectNode owner, BenchmarkSpec spec) {
    Plan plan = Planner.plan(spec, Policy.DEFAULT);
    String estimate = RunEstimate.of(plan);
    owner.set("spec", DefaultedSpec.of(spec, plan));
    return estimate
        + plan.warnings().stream()
            .map(warning -> " Warning: " + warning.message() + " " + warning.remedy())
            .collect(joining());
  }
}
