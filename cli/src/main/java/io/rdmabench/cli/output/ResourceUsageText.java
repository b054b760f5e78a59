package io.rdmabench.cli.output;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.report.view.Table;
import io.rdmabench.runner.host.ResourceUsageReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongBiFunction;

/** The text of {@code rdmabench resources}: what is in use on each device, and who holds it. */
public final class ResourceUsageText {
  private static final int MAX_OWNERS = 40;

  private ResourceUsageText() {}

  public static String of(List<ResourceUsage> devices) {
    return devices.stream()
        .sorted(comparing(ResourceUsage::device, Words.NATURAL_ORDER))
        .map(usage -> String.join("\n", lines(usage.withLargestOwners(MAX_OWNERS))))
        .collect(joining("\n\n"));
  }

  private static List<String> lines(ResourceUsage usage) {
    var counts =
        new Table<>(List.of(ResourceUsage.Kind.values()))
            .text(usage.device(), kind -> "  " + kind.noun() + "s")
            .number("IN USE", usage.inUse()::count)
            .number(
                "LIMIT", kind -> usage.limits() == null ? "unknown" : usage.limits().count(kind))
            .text("", kind -> kind == ResourceUsage.Kind.QUEUE_PAIR ? queuePairStates(usage) : "");
    var lines = new ArrayList<>(counts.lines());
    if (usage.owners() == null) {
      lines.add(
          "  Owners are not listed above %d resources of a kind."
              .formatted(ResourceUsageReader.MAX_LISTED));
    } else if (!usage.owners().isEmpty()) {
      lines.add("");
      owners(usage.owners()).lines().forEach(line -> lines.add("  " + line));
    }
    if (usage.omittedOwners() > 0) {
      lines.add("  %d more are in -o json.".formatted(usage.omittedOwners()));
    }
    return lines;
  }

  private static String queuePairStates(ResourceUsage usage) {
    return usage.queuePairs() == null
        ? ""
        : usage.queuePairs().stream()
            .map(each -> "%d %s in %s".formatted(each.count(), each.type(), each.state()))
            .collect(joining(", "));
  }

  private static Table<ResourceUsage.Owner> owners(List<ResourceUsage.Owner> owners) {
    var table =
        new Table<>(owners)
            .text(
                "OWNER",
                owner ->
                    owner.kernel()
                        ? owner.label()
                        : requireNonNullElse(owner.name(), "(out of sight)"))
            .number("PID", ResourceUsage.Owner::pid)
            .text("SLURM JOB", ResourceUsage.Owner::slurmJob)
            .text("POD", owner -> owner.pod() == null ? "" : owner.pod().label());
    return withCounts(table, (owner, kind) -> owner.holds().count(kind));
  }

  /** Adds a column for each kind of resource. */
  static <T> Table<T> withCounts(Table<T> table, ToLongBiFunction<T, ResourceUsage.Kind> count) {
    for (ResourceUsage.Kind kind : ResourceUsage.Kind.values()) {
      table.number(heading(kind), row -> count.applyAsLong(row, kind));
    }
    return table;
  }

  private static String heading(ResourceUsage.Kind kind) {
    return switch (kind) {
      case QUEUE_PAIR -> "QPS";
      case COMPLETION_QUEUE -> "CQS";
      case MEMORY_REGION -> "MRS";
      case PROTECTION_DOMAIN -> "PDS";
    };
  }
}
