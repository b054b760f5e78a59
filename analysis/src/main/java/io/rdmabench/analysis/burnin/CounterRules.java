package io.rdmabench.analysis.burnin;

import io.rdmabench.analysis.diagnose.HostIssue;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.timeline.Pass;
import io.rdmabench.model.timeline.PortHistory;
import io.rdmabench.model.timeline.Quantity;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.Workload;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What any burn-in holds each port's counters to: no flap, a sound cable in each pass, and no
 * hidden errors.
 */
final class CounterRules {
  final List<HostIssue> issues = new ArrayList<>();
  final Set<PortId> flapped = new HashSet<>();

  private final Fabric fabric;
  private final Set<List<Object>> reported = new HashSet<>();

  CounterRules(Fabric fabric) {
    this.fabric = fabric;
  }

  void check(PortHistory history, TimelineWords words) {
    Port port = fabric.port(history.port().id()).port();
    if (history.count(Quantity.LINK_FLAPS) > 0) {
      flapped.add(history.port().id());
      addFlap(history, words);
    }
    if (history.count(Quantity.CABLE_ERRORS) > 0) {
      checkCable(history, port, words);
    }
    history
        .whyErrorsAreUnknown()
        .ifPresent(
            why -> {
              if (history.mayHideErrors()) {
                add(
                    Reason.ErrorsUnchecked,
                    history,
                    "may have had any number of errors in the burn-in: %s.".formatted(why));
              } else if (!port.card().software()) {
                add(
                    Reason.ErrorsUnseen,
                    history,
                    "would not have shown every error of the burn-in: %s.".formatted(why));
              }
            });
  }

  private void addFlap(PortHistory history, TimelineWords words) {
    long flaps = history.count(Quantity.LINK_FLAPS);
    Pass first =
        words.timeline().passes().stream()
            .filter(pass -> history.in(pass, Quantity.LINK_FLAPS).orElseThrow() > 0)
            .findFirst()
            .orElseThrow();
    add(
        Reason.LinkFlap,
        history,
        "lost its link %s in pass %d of %d%s. All traffic stops each time."
            .formatted(
                flaps == 1 ? "once," : flaps + " times, first",
                first.number(),
                words.timeline().passes().size(),
                history.firstFlap().map(CounterRules::timeOf).orElse("")));
  }

  private static String timeOf(PortHistory.Flap flap) {
    String end = TimelineWords.time(flap.countedAt());
    return flap.failed()
        ? ", and its traffic failed at " + end
        : ", in or just before the measurement from %s to %s"
            .formatted(
                TimelineWords.time(flap.countedAt().minusMillis(Math.round(1e3 * flap.seconds()))),
                end);
  }

  /** Over the whole burn-in, the bits of the good hours would excuse a bad one. */
  private void checkCable(PortHistory history, Port port, TimelineWords words) {
    for (Pass pass : words.timeline().passes()) {
      double errors = history.in(pass, Quantity.CABLE_ERRORS).orElseThrow();
      double warmUps =
          (double) (pass.endRound() - pass.firstRound()) * Workload.WARM_UP_LIMIT.toSeconds();
      if (errors
          >= Counter.failingErrors(port.rateOrZeroGbps() * 1e9 * (pass.seconds() + warmUps))) {
        add(
            Reason.BadCable,
            history,
            "had %d errors on its cable in %s, and %d in all. Each costs a packet, or a pause while the link recovers."
                .formatted(
                    Math.round(errors),
                    words.pass(pass.firstRound()),
                    history.count(Quantity.CABLE_ERRORS)));
        return;
      }
    }
  }

  private void add(Reason reason, PortHistory history, String what) {
    if (reported.add(List.of(reason, history.port().id()))) {
      issues.add(HostIssue.onPort(reason, history.port(), what, reason.remedy()));
    }
  }
}
