package io.rdmabench.runner.engine.setup;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.StepContext;
import io.rdmabench.model.workload.Workload;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One endpoint's part in a measurement. The client posts the operations; in a bidirectional test
 * the server does too. It is sent to the peer as JSON.
 */
public record EndpointTask(
    Workload workload,
    boolean client,
    Endpoint self,
    Endpoint peer,
    @JsonProperty("route") PathAttributes path,
    @JsonProperty("turn") StepContext context) {
  public static EndpointTask forClient(Step step, Workload workload) {
    StepContext.Ring ring = step.context().ring();
    return new EndpointTask(
        ring == null ? workload : workload.onLinkOf(ring),
        true,
        step.client(),
        step.server(),
        step.path(),
        step.context());
  }

  public EndpointTask forPeer() {
    return new EndpointTask(workload, !client, /* self= */ peer, /* peer= */ self, path, context);
  }

  public Settings settings() {
    return workload.settings();
  }

  /** How many flows of the workload use this endpoint's port. */
  public int flowsAtPort() {
    return Math.max(1, client ? context.flowsAtClient() : context.flowsAtServer());
  }

  /** The NUMA node that the test or an experiment chose for this endpoint, if any. */
  public @Nullable Integer numaNode() {
    Experiment experiment = context.experiment();
    Map<String, Integer> moved = experiment == null ? null : experiment.numaNodes();
    return moved != null && moved.containsKey(self.node())
        ? moved.get(self.node())
        : settings().numaNode();
  }

  /** Whether this endpoint starts operations itself, and so times them. */
  public boolean initiates() {
    return client || settings().bidirectional();
  }

  /** Whether this endpoint posts to its send queues, if only to reply in a ping-pong. */
  boolean postsSends() {
    return client || settings().flowsBothWays();
  }

  public boolean postsReceives() {
    return settings().targetReceives() && forPeer().postsSends();
  }

  /** Whether the peer's data lands in this endpoint's buffer, or the peer's atomics act on it. */
  public boolean hasSink() {
    return settings().operation() == Operation.Read ? postsSends() : forPeer().postsSends();
  }

  /**
   * Returns where a slot's outgoing data lies. A buffer holds the source slots and then the sink
   * slots, or in a one-way test only those that this endpoint needs.
   */
  public long sourceOffset(int slot) {
    return slot * workload.slotBytes();
  }

  public long sinkOffset(int slot) {
    return sourceOffset(slot + (settings().flowsBothWays() ? workload.slots() : 0));
  }
}
