package io.rdmabench.analysis.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.workload.ControlAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a driver promises to an implementation of {@link Runners}. */
class RunDriverTest {
  private final Plan plan = MadeUp.plan("tests: [{}]");
  private final List<Host> hosts = MadeUp.cluster(4, 1);
  private final Selection selection =
      new Selection(hosts.stream().map(Host::node).toList(), Map.of(), List.of());
  private final RunStore store =
      new InMemoryRunStore(
          RunCheckpoint.start(Instant.EPOCH, Duration.ofHours(1), selection),
          List.of(),
          List.of(),
          List.of());
  private final List<Assignment> sent = new ArrayList<>();

  /** They are ready at once, and never finish a round. */
  private final Runners runners =
      new Runners() {
        @Override
        public RunnerSnapshot sync(Plan plan, RunCheckpoint checkpoint, boolean cancelled) {
          var states = new HashMap<String, RunnerState>();
          for (Host host : hosts) {
            states.put(
                host.node(), new RunnerState(host, new ControlAddress(host.node(), 1), 0, 0, 0));
          }
          return new RunnerSnapshot(
              Instant.EPOCH, states, List.of(), Instant.EPOCH, Map.of(), Map.of());
        }

        @Override
        public void assign(List<Assignment> shards) {
          assertThat(store.checkpoint().round().number())
              .as("the round that was saved first")
              .isEqualTo(shards.getFirst().round());
          sent.addAll(shards);
        }
      };

  @Test
  void aRoundIsSentOnceAndAgainWhenTheRunIsStopped() {
    var driver = new RunDriver(runners, store);

    driver.advance(plan, () -> false);
    driver.advance(plan, () -> false);
    driver.advance(plan, () -> true);

    assertThat(sent).extracting(Assignment::stop).containsExactly(false, true);
    assertThat(sent).extracting(Assignment::round).containsOnly(1);
  }

  @Test
  void aNewDriverSendsTheSameAssignmentsFromTheCheckpoint() {
    new RunDriver(runners, store).advance(plan, () -> false);
    new RunDriver(runners, store).advance(plan, () -> false);

    assertThat(sent).hasSize(2).containsOnly(sent.getFirst());
    assertThat(sent.getFirst().steps()).hasSize(2);
  }
}
