package io.rdmabench.cli.output;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.report.view.PlainText;
import io.rdmabench.report.view.Table;
import io.rdmabench.runner.host.ResourceUsageReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A census for people: for each device, what is in use, and then who holds it. */
public final class CensusText {
  private static final int MAX_OWNERS = 40;

  private CensusText() {}

  public static String of(List<ResourceUsage> devices) {
    return devices.stream()
        .sorted(comparing(ResourceUsage::device, Words.NATURAL_ORDER))
        .map(census -> String.join("\n", lines(census.withLargestOwners(MAX_OWNERS))))
        .collect(joining("\n\n"));
  }

  private static List<String> lines(ResourceUsage census) {
    var lines =
        new ArrayList<>(
            new Table<>(List.of(ResourceUsage.Kind.values()))
                .text(PlainText.escape(census.device()), kind -> "  " + kind.noun() + "s")
                .number("IN USE", kind -> String.valueOf(census.inUse().count(kind)))
                .number(
                    "LIMIT",
                    kind ->
                        census.limits() == null
                            ? "unknown"
                            : String.valueOf(census.limits().count(kind)))
                .text(
                    "",
                    kind ->
                        kind != ResourceUsage.Kind.QUEUE_PAIR || census.queuePairs() == null
                            ? ""
                            : census.queuePairs().stream()
                                .map(
                                    alike ->
                                        "%d %s in %s"
                                            .formatted(alike.count(), alike.type(), alike.state()))
                                .collect(joining(", ")))
                .lines());
    if (census.owners() == null) {
      lines.add(
          "  Owners are not listed above %d resources of a kind."
              .formatted(ResourceUsageReader.MAX_LISTED));
    } else if (!census.owners().isEmpty()) {
      lines.add("");
      owners(census.owners()).lines().forEach(line -> lines.add("  " + line));
    }
    if (census.omittedOwners() > 0) {
      lines.add("  %d more are in -o json.".formatted(census.omittedOwners()));
    }
    return lines;
  }

  private static Table<ResourceUsage.Owner> owners(List<ResourceUsage.Owner> owners) {
    return new Table<>(owners)
        .text(
            "OWNER",
            owner ->
                owner.kernel() ? owner.label() : requireNonNullElse(owner.name(), "(out of sight)"))
        .number("PID", owner -> Objects.toString(owner.pid(), ""))
        .text("POD", owner -> owner.pod() == null ? "" : owner.pod().label())
        .number("QPS", owner -> String.valueOf(owner.holds().queuePairs()))
        .number("CQS", owner -> String.valueOf(owner.holds().completionQueues()))
        .number("MRS", owner -> String.valueOf(owner.holds().memoryRegions()))
        .number("PDS", owner -> String.valueOf(owner.holds().protectionDomains()));
  }
}
