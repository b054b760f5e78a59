package io.rdmabench.runner.engine;

import io.rdmabench.crds.run.Endpoint;
import io.rdmabench.crds.run.Route;
import io.rdmabench.crds.run.Settings;
import io.rdmabench.crds.run.Step;
import io.rdmabench.crds.run.Turn;
import io.rdmabench.crds.run.Workload;
import io.rdmabench.crds.spec.Operation;

/**
 * One end's part in a measurement. The client posts the operations; in a bidirectional test the
 * server does too.
 */
public record Duty(
    Workload workload, boolean client, Endpoint self, Endpoint peer, Route route, Turn turn) {
  public static Duty forClient(Step step, Workload workload) {
    return new Duty(workload, true, step.client(), step.server(), step.route(), step.turn());
  }

  public Duty forPeer() {
    return new Duty(workload, !client, /* self= */ peer, /* peer= */ self, route, turn);
  }

  Settings settings() {
    return workload.settings();
  }

  /** Whether this end posts of its own accord, and so has a clock to run. */
  boolean initiates() {
    return client || settings().bidirectional();
  }

  /** Whether this end posts at all, if only in answer. */
  boolean postsSends() {
    return client || settings().flowsBothWays();
  }

  boolean postsReceives() {
    return settings().operation().consumesReceive() && forPeer().postsSends();
  }

  /** Whether the peer's data lands here, or its atomics do. */
  boolean hasSink() {
    return settings().operation() == Operation.Read ? postsSends() : forPeer().postsSends();
  }

  /**
   * A buffer holds a source and then a sink, or in a one-way test just the one that this end needs.
   */
  long sourceOffset(int slot) {
    return slot * workload.slotBytes();
  }

  long sinkOffset(int slot) {
    return sourceOffset(slot + (settings().flowsBothWays() ? workload.slots() : 0));
  }
}
