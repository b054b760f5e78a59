package io.rdmabench.runner.engine.setup;

import io.rdmabench.crds.spec.Operation;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.StepContext;
import io.rdmabench.model.workload.Workload;

/**
 * One end's part in a measurement. The client posts the operations; in a bidirectional test the
 * server does too.
 */
public record EndpointTask(
    Workload workload,
    boolean client,
    Endpoint self,
    Endpoint peer,
    PathAttributes route,
    StepContext turn) {
  public static EndpointTask forClient(Step step, Workload workload) {
    return new EndpointTask(
        workload, true, step.client(), step.server(), step.route(), step.turn());
  }

  public EndpointTask forPeer() {
    return new EndpointTask(workload, !client, /* self= */ peer, /* peer= */ self, route, turn);
  }

  public Settings settings() {
    return workload.settings();
  }

  /** Whether this end posts of its own accord, and so has a clock to run. */
  public boolean initiates() {
    return client || settings().bidirectional();
  }

  /** Whether this end posts at all, if only in answer. */
  boolean postsSends() {
    return client || settings().flowsBothWays();
  }

  public boolean postsReceives() {
    return settings().operation().consumesReceive() && forPeer().postsSends();
  }

  /** Whether the peer's data lands here, or its atomics do. */
  public boolean hasSink() {
    return settings().operation() == Operation.Read ? postsSends() : forPeer().postsSends();
  }

  /**
   * A buffer holds a source and then a sink, or in a one-way test just the one that this end needs.
   */
  public long sourceOffset(int slot) {
    return slot * workload.slotBytes();
  }

  public long sinkOffset(int slot) {
    return sourceOffset(slot + (settings().flowsBothWays() ? workload.slots() : 0));
  }
}
