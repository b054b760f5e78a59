package io.rdmabench.analysis.results;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.measurement.Problem;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Reports the measurements that were not made for a reason that is no fault of the fabric. */
final class SetupProblems {

  private static final int MAX_KINDS = 200;

  private final Map<String, Tally> byMessage = new LinkedHashMap<>();

  /** The first problem with a message, and how many had that message. */
  private record Tally(Problem first, int count) {}

  void add(Problem problem) {
    if (byMessage.size() < MAX_KINDS || byMessage.containsKey(problem.message())) {
      byMessage.merge(
          problem.message(),
          new Tally(problem, 1),
          (earlier, _) -> new Tally(earlier.first(), earlier.count() + 1));
    }
  }

  Stream<Finding> findings() {
    return byMessage.values().stream()
        .map(
            tally -> {
              Problem problem = tally.first();
              return problem
                  .reason()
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
