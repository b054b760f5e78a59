package io.rdmabench.model.protocol;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.rdmabench.model.workload.ControlAddress;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the command line writes to the standard input of a runner on another host, as one line of
 * JSON each. Both are of one build, so the form may change freely.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
@JsonSubTypes({
  @JsonSubTypes.Type(ToRunner.Start.class),
  @JsonSubTypes.Type(ToRunner.Assign.class),
  @JsonSubTypes.Type(ToRunner.CountResources.class),
  @JsonSubTypes.Type(ToRunner.Heartbeat.class)
})
public sealed interface ToRunner {
  /** Each end sends this many heartbeats within the peer timeout. */
  int HEARTBEATS_PER_TIMEOUT = 6;

  /**
   * The first message.
   *
   * @param node the host's name as the user gave it
   * @param runId marks the run's storage clean-up records
   */
  record Start(String node, String runId, long peerTimeoutMillis, Task task) implements ToRunner {}

  /**
   * A round, or a change to it.
   *
   * @param assignment with this runner's steps alone
   * @param storageServers by test, the runner that measures a storage server's own disk
   */
  record Assign(Assignment assignment, Map<String, ControlAddress> storageServers)
      implements ToRunner {}

  /** Asks for {@link FromRunner.Resources}. */
  record CountResources() implements ToRunner {}

  /** A runner that hears nothing for the peer timeout cleans up and exits. */
  record Heartbeat() implements ToRunner {}

  /** What a runner is started for. */
  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
  @JsonSubTypes({
    @JsonSubTypes.Type(Measure.class),
    @JsonSubTypes.Type(Inspect.class),
    @JsonSubTypes.Type(CleanUp.class)
  })
  sealed interface Task {}

  /**
   * Serves its peers, and executes its assignments.
   *
   * @param controlInterface the network interface on which peers call it, if the user named one
   * @param serverDirectories where a peer may have it measure its own disk
   */
  record Measure(
      String token,
      @Nullable String controlInterface,
      List<String> serverDirectories,
      boolean reportsJobs)
      implements Task {
    @Override
    public String toString() {
      return "Measure";
    }
  }

  /**
   * Reads the host, asks the switches if it is told to, and opens no port.
   *
   * @param lldpWaitMillis how long it first waits to hear its Ethernet switches
   */
  record Inspect(boolean reportsJobs, long lldpWaitMillis) implements Task {}

  /** Removes what the storage tests of this run's lost runner left on the host. */
  record CleanUp() implements Task {}
}
