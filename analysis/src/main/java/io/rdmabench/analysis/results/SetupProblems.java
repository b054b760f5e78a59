package io.rdmabench.analysis.results;

import static java.util.stream.Collectors.joining;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.measurement.Problem.Cause;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Measurements that could not be made, for reasons that say nothing against the fabric. */
public final class SetupProblems {
  private static final Set<Cause> NOT_EVIDENCE =
      Set.of(Cause.SetupFailed, Cause.PeerLost, Cause.Aborted);
  private static final int MAX_KINDS = 200;

  private final Map<String, Tally> byMessage = new LinkedHashMap<>();

  private record Tally(Problem first, int count) {}

  static boolean isEvidence(Problem problem) {
    return !NOT_EVIDENCE.contains(problem.cause());
  }

  /** What one needs to know of two ports that cannot reach each other. */
  public static String addressing(Problem problem, Fabric fabric) {
    return problem.cause() != Cause.Unreachable
        ? ""
        : Stream.of(problem.client(), problem.server())
            .filter(end -> !end.isOpaque())
            .map(
                end -> {
                  Port port = fabric.port(end.id()).port();
                  Gid gid = end.gid();
                  return "%s has %s and MTU %d"
                      .formatted(
                          end.label(),
                          gid != null
                              ? "GID %s (%s, slot %d)"
                                  .formatted(gid.value(), gid.type(), gid.index())
                              : port.card().iwarp()
                                  ? "address " + end.address()
                                  : "LID " + port.lid(),
                          port.mtuBytes());
                })
            .collect(joining("; ", " ", "."));
  }

  void add(Problem problem) {
    if (byMessage.size() < MAX_KINDS || byMessage.containsKey(problem.message())) {
      byMessage.merge(
          problem.message(),
          new Tally(problem, 1),
          (earlier, _) -> new Tally(earlier.first(), earlier.count() + 1));
    }
  }

  public Stream<Finding> findings() {
    return byMessage.values().stream()
        .map(
            tally -> {
              Problem problem = tally.first();
              return Reason.of(problem.cause())
                  .about(
                      Subject.pair(problem.client(), problem.server()).inTest(problem.test()),
                      "%s on %s was not measured%s. %s"
                          .formatted(
                              problem.workloadLabel(),
                              problem.pairLabel(),
                              tally.count() == 1
                                  ? ""
                                  : ", nor %d more".formatted(tally.count() - 1),
                              problem.message()),
                      problem.remedy());
            });
  }
}
