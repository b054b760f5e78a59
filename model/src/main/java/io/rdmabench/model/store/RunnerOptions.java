package io.rdmabench.model.store;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.Map;

/**
 * What the operator tells a runner pod at its start, as JSON in one environment variable.
 *
 * @param shard which of the run's assignments holds this node's steps
 * @param controlPort the TCP port to listen on, or 0 for any free one
 * @param writesStatus whether the runner writes its own entry of {@code status.runners}
 * @param requestedUnits of each RDMA resource. The runner repeats them in its state, so that the
 *     operator can tell that state from one written by a replaced pod.
 */
public record RunnerOptions(
    RunRef run,
    String node,
    int shard,
    int controlPort,
    long peerTimeoutMillis,
    boolean writesStatus,
    @JsonSetter(nulls = Nulls.AS_EMPTY) Map<String, Long> requestedUnits) {
  public static final String VARIABLE = "RDMABENCH_RUNNER";
  public static final String TOKEN_VARIABLE = "RDMABENCH_TOKEN";
  public static final String ADDRESS_VARIABLE = "RDMABENCH_POD_IP";

  /**
   * With this argument and a run's UID, a pod only removes what that run's lost runner left on its
   * node.
   */
  public static final String CLEAN_UP_ARGUMENT = "clean-up";
}
