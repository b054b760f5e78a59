package io.rdmabench.cli.output;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.model.host.ResourceUsage.Kind;
import io.rdmabench.model.host.ResourceUsage.Owner;
import io.rdmabench.report.view.Groups;
import io.rdmabench.report.view.PlainText;
import io.rdmabench.report.view.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The text of {@code rdmabench resources} for many hosts: a table by host, and one by job. */
public final class HostsUsageText {
  private static final int MAX_NAMES = 4;

  private HostsUsageText() {}

  private record Holding(String node, Owner owner) {}

  public static String of(SequencedMap<String, List<ResourceUsage>> byNode, List<Finding> missing) {
    var parts = new ArrayList<List<String>>();
    if (!byNode.isEmpty()) {
      parts.add(hosts(byNode).lines());
    }
    Stream<Holding> holdings =
        byNode.entrySet().stream()
            .flatMap(
                host -> owners(host.getValue()).map(owner -> new Holding(host.getKey(), owner)));
    List<List<Holding>> jobs =
        Groups.by(holdings, holding -> jobOf(holding.owner()))
            .sorted(comparingLong(job -> -sum(job, Kind.QUEUE_PAIR)))
            .toList();
    if (!jobs.isEmpty()) {
      parts.add(jobs(jobs).lines());
    }
    for (Finding finding : missing) {
      parts.add(
          List.of(
              PlainText.escape("%s: %s".formatted(finding.reason(), finding.message())),
              PlainText.escape("  " + finding.remedy())));
    }
    return parts.stream().map(lines -> String.join("\n", lines)).collect(joining("\n\n"));
  }

  private static Table<?> hosts(SequencedMap<String, List<ResourceUsage>> byNode) {
    var table = new Table<>(List.copyOf(byNode.entrySet())).text("HOST", Map.Entry::getKey);
    Table<List<ResourceUsage>> devices =
        table.part(Map.Entry::getValue).number("DEVICES", List::size);
    return ResourceUsageText.withCounts(
            devices,
            (all, kind) -> all.stream().mapToLong(device -> device.inUse().count(kind)).sum())
        .text("HELD BY", HostsUsageText::holders);
  }

  private static String holders(List<ResourceUsage> devices) {
    Stream<String> unlisted =
        devices.stream().filter(device -> device.owners() == null).map(_ -> "too many to list");
    List<String> jobs =
        Stream.concat(
                unlisted, owners(devices).filter(not(Owner::kernel)).map(HostsUsageText::jobOf))
            .distinct()
            .toList();
    return jobs.isEmpty() ? "" : Words.list(jobs, MAX_NAMES);
  }

  private static Table<?> jobs(List<List<Holding>> jobs) {
    var table = new Table<>(jobs).text("JOB", job -> jobOf(job.getFirst().owner()));
    table.text(
        "PROGRAMS",
        job ->
            job.getFirst().owner().job().isEmpty()
                ? ""
                : names(job, holding -> holding.owner().name()));
    return ResourceUsageText.withCounts(table, HostsUsageText::sum)
        .text("HOSTS", job -> names(job, Holding::node));
  }

  private static Stream<Owner> owners(List<ResourceUsage> devices) {
    return devices.stream()
        .flatMap(device -> requireNonNullElse(device.owners(), List.<Owner>of()).stream());
  }

  /** Outside a job, the processes of one program are taken together. */
  private static String jobOf(Owner owner) {
    return owner
        .job()
        .orElse(owner.kernel() || owner.name() == null ? owner.label() : owner.name());
  }

  private static String names(List<Holding> job, Function<Holding, @Nullable String> name) {
    return Words.list(
        job.stream().map(name).filter(Objects::nonNull).distinct().toList(), MAX_NAMES);
  }

  private static long sum(List<Holding> job, Kind kind) {
    return job.stream().mapToLong(holding -> holding.owner().holds().count(kind)).sum();
  }
}
