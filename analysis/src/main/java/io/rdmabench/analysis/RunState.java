package io.rdmabench.analysis;

import static java.util.Objects.requireNonNull;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.report.Outcome;
import io.rdmabench.crds.run.Dropout;
import io.rdmabench.crds.run.Ledger;
import io.rdmabench.crds.run.RunnerState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * All that is known of a run at one moment.
 *
 * @param runners the state of each runner that has reported, by node
 * @param troubles what can be seen from outside of runners that are not well, and of nodes that
 *     have become busy
 * @param outcomes reads the stored results, which is dear and seldom needed
 */
public record RunState(
    Plan plan,
    Ledger ledger,
    Map<String, RunnerState> runners,
    List<Trouble> troubles,
    boolean cancelled,
    Instant now,
    Supplier<Stream<Outcome>> outcomes) {
  /**
   * What a node's dropout would be. One that is not final may still pass, and counts only once the
   * deadline has.
   */
  public record Trouble(Dropout dropout, boolean isFinal) {}

  public List<Host> hosts() {
    return ledger.roster().stream()
        .map(node -> requireNonNull(runners.get(node), node).host())
        .toList();
  }

  RunState with(Ledger newer) {
    return new RunState(plan, newer, runners, troubles, cancelled, now, outcomes);
  }
}
