package io.rdmabench.analysis.burnin;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.rdmabench.analysis.plan.PortLimit;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.timeline.PortHistory;
import io.rdmabench.model.timeline.Quantity;
import io.rdmabench.model.workload.Endpoint;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Checks one {@code maxErrors} or {@code maxLoss} on every port. Lost and damaged packets may come
 * from anywhere on their way, so only a port's own errors blame it.
 */
final class PortLimitCheck {
  private static final int MAX_EXAMPLES = 6;

  final List<Finding> findings = new ArrayList<>();
  final Set<String> unclearedNodes = new HashSet<>();

  private final String test;
  private final PortLimit mark;
  private final boolean ofErrors;

  /** A port in each workload that the mark covers. */
  private record Totals(List<PortHistory> histories) {
    Endpoint port() {
      return histories.getFirst().port();
    }

    long count(Quantity quantity) {
      return histories.stream().mapToLong(each -> each.count(quantity)).sum();
    }

    double lostShare() {
      return count(Quantity.LOST_PACKETS)
          / Math.max(1, histories.stream().mapToDouble(PortHistory::packets).sum());
    }
  }

  PortLimitCheck(String test, PortLimit mark, Stream<PortHistory> histories) {
    this.test = test;
    this.mark = mark;
    ofErrors = mark.kind() == PortLimit.Kind.ERRORS;
    var missed = new ArrayList<Totals>();
    var unknown = new ArrayList<String>();
    for (List<PortHistory> own :
        histories.collect(groupingBy(PortHistory::port, LinkedHashMap::new, toList())).values()) {
      var totals = new Totals(own);
      if (valueOf(totals) > mark.limit()) {
        unclearedNodes.add(totals.port().node());
        missed.add(totals);
      } else {
        own.stream()
            .flatMap(
                each -> (ofErrors ? each.whyErrorsAreUnknown() : each.whyLossIsUnknown()).stream())
            .findFirst()
            .ifPresent(why -> unknown.add("%s (%s)".formatted(totals.port().label(), why)));
      }
    }
    missed.sort(Comparator.comparingDouble(this::valueOf).reversed());
    Map<Boolean, List<Totals>> byBlame =
        missed.stream().collect(Collectors.partitioningBy(this::isOwnFault));
    requireNonNull(byBlame.get(true))
        .forEach(
            own ->
                addMiss(
                    Subject.port(own.port()),
                    List.of(own),
                    "Check its cable or transceiver, its switch port and its PCIe link."));
    addMiss(
        Subject.RUN,
        requireNonNull(byBlame.get(false)),
        "The cause may lie anywhere on their way. "
            + (ofErrors ? Reason.LinkErrors : Reason.PacketLoss).remedy());
    if (!unknown.isEmpty()) {
      findings.add(
          Reason.ErrorsUnchecked.about(
              Subject.RUN.inTest(test),
              "The %s of %s cannot be checked on %s."
                  .formatted(mark.kind().field(), test, Words.list(unknown, MAX_EXAMPLES))));
    }
  }

  private double valueOf(Totals totals) {
    return ofErrors ? (double) totals.count(Quantity.ERRORS) : totals.lostShare();
  }

  private boolean isOwnFault(Totals totals) {
    return ofErrors
        && totals.count(Quantity.ERRORS) - totals.count(Quantity.DAMAGED_PACKETS) > mark.limit();
  }

  private void addMiss(Subject subject, List<Totals> ports, String remedy) {
    if (!ports.isEmpty()) {
      findings.add(
          Reason.AboveErrorMark.about(
              subject.inTest(test),
              "%s missed its %s of %s: %s."
                  .formatted(
                      test,
                      mark.kind().field(),
                      ofErrors ? String.valueOf(Math.round(mark.limit())) : percent(mark.limit()),
                      Words.list(ports.stream().map(this::describe).toList(), MAX_EXAMPLES)),
              remedy));
    }
  }

  private String describe(Totals totals) {
    if (!ofErrors) {
      return "%s lost %s (%d)"
          .formatted(
              totals.port().label(),
              percent(totals.lostShare()),
              totals.count(Quantity.LOST_PACKETS));
    }
    List<String> kinds =
        Stream.of(
                Map.entry(Quantity.LINK_FLAPS, "link flap"),
                Map.entry(Quantity.CABLE_ERRORS, "cable error"),
                Map.entry(Quantity.PCIE_ERRORS, "PCIe error"),
                Map.entry(Quantity.DAMAGED_PACKETS, "damaged packet"))
            .filter(kind -> totals.count(kind.getKey()) > 0)
            .map(kind -> Figures.count(totals.count(kind.getKey()), kind.getValue()))
            .toList();
    return "%s counted %s".formatted(totals.port().label(), String.join(" and ", kinds));
  }

  private static String percent(double share) {
    return BigDecimal.valueOf(100 * share)
            .round(new MathContext(3))
            .stripTrailingZeros()
            .toPlainString()
        + "%";
  }
}
