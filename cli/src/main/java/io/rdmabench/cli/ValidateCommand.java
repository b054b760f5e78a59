package io.rdmabench.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.analysis.NodeChoice;
import io.rdmabench.analysis.findings.Words;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.analysis.schedule.RunSize;
import io.rdmabench.analysis.schedule.Schedule;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.encoding.InvalidInputException;
import io.rdmabench.crds.encoding.Json;
import io.rdmabench.crds.encoding.ResourceFile;
import io.rdmabench.crds.run.Selection;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Times;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
final class ValidateCommand implements Callable<Integer> {
  private static final int ASSUMED_NODES = 4;

  @CommandLine.Spec private @Nullable CommandSpec command;

  @Option(
      names = {"-f", "--file"},
      required = true,
      paramLabel = "FILE",
      description = "An RdmaBenchmark as YAML or JSON; - reads standard input.")
  private String file = "";

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description = "text (YAML, the default) or json.")
  private Format format = Format.TEXT;

  @Override
  public Integer call() {
    CommandLine console = requireNonNull(command).commandLine();
    RdmaBenchmark resource = Inputs.resource(file);
    Plan plan = Planner.plan(resource.specOrEmpty(), Policy.DEFAULT);
    List<String> nodes = nodes(plan);
    // Which group a node is in is the cluster's to say; two make every scope possible.
    Map<String, String> groups =
        IntStream.range(0, nodes.size()).boxed().collect(toMap(nodes::get, i -> "group" + i % 2));
    Schedule schedule = NodeChoice.outline(plan, new Selection(nodes, groups, List.of()), 1);
    RunSize.refusal(schedule)
        .ifPresent(
            refusal -> {
              throw new InvalidInputException(refusal.message() + " " + refusal.remedy());
            });
    Schedule.Extent extent = schedule.extent();
    if (extent.measurements() == 0) {
      throw new InvalidInputException(
          "spec.nodes.names: the pattern %s has no pair among %s. Name more nodes, or use pattern Loopback."
              .formatted(plan.patternNames(), Words.list(nodes)));
    }

    ObjectNode document = Json.MAPPER.valueToTree(resource);
    document.set("spec", FilledSpec.of(resource.specOrEmpty(), plan));
    console
        .getOut()
        .print(
            format == Format.JSON
                ? document.toPrettyString() + "\n"
                : ResourceFile.toYaml(document));
    console.getOut().flush();
    boolean counted =
        plan.workloads().stream().anyMatch(workload -> workload.settings().iterations() != null);
    console
        .getErr()
        .printf(
            "Valid. On %s and %s it makes %s in %s, and takes about %s%s.%n",
            Figures.count(nodes.size(), "node"),
            Figures.count(schedule.rails().size(), "rail"),
            Figures.count(extent.measurements(), "measurement"),
            Figures.count(extent.rounds(), "round"),
            Times.format(extent.usualTime().plusMillis(999).truncatedTo(ChronoUnit.SECONDS)),
            counted ? " plus what its iterations take" : "");
    return 0;
  }

  private static List<String> nodes(Plan plan) {
    if (plan.nodes().names() != null) {
      return plan.nodes().names();
    }
    List<String> named = plan.nodesInPatterns();
    int count =
        plan.namesAllNodes()
            ? named.size()
            : Math.max(
                named.size(),
                Math.max(ASSUMED_NODES, requireNonNullElse(plan.nodes().minCount(), 0)));
    return Stream.concat(
            named.stream(), IntStream.range(named.size(), count).mapToObj(i -> "#" + i))
        .toList();
  }
}
