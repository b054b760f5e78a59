package io.rdmabench.model.protocol;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.workload.ControlAddress;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a runner on another host writes to its standard output, as one line of JSON each. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
@JsonSubTypes({
  @JsonSubTypes.Type(FromRunner.Ready.class),
  @JsonSubTypes.Type(FromRunner.Jobs.class),
  @JsonSubTypes.Type(FromRunner.VerbsResult.class),
  @JsonSubTypes.Type(FromRunner.StorageResult.class),
  @JsonSubTypes.Type(FromRunner.SurveyResult.class),
  @JsonSubTypes.Type(FromRunner.HostChanged.class),
  @JsonSubTypes.Type(FromRunner.RoundFinished.class),
  @JsonSubTypes.Type(FromRunner.Resources.class),
  @JsonSubTypes.Type(FromRunner.CleanedUp.class),
  @JsonSubTypes.Type(FromRunner.Failed.class),
  @JsonSubTypes.Type(FromRunner.Heartbeat.class)
})
public sealed interface FromRunner {
  /** Starts each line, and so tells it from what a login script or a library prints. */
  String PREFIX = "@rdmabench ";

  /**
   * The runner has read its host.
   *
   * @param address where its peers call it; the port is 0 if it does not listen
   * @param machineId the same for two names of one machine; absent outside sshd
   */
  record Ready(Host host, ControlAddress address, @Nullable String machineId, boolean root)
      implements FromRunner {}

  /** For each device, a process of someone else's job that now holds queue pairs on it. */
  record Jobs(Map<String, String> byDevice) implements FromRunner {}

  record VerbsResult(Outcome outcome) implements FromRunner {}

  record StorageResult(StorageOutcome outcome) implements FromRunner {}

  record SurveyResult(SubnetSurvey survey) implements FromRunner {}

  /** The runner has heard another of its switches. */
  record HostChanged(Host host) implements FromRunner {}

  /** It follows all results of that round. */
  record RoundFinished(int round) implements FromRunner {}

  record Resources(List<ResourceUsage> devices) implements FromRunner {}

  /**
   * Ends a clean-up, whether its own or that after a lost runner, with a sentence for each thing
   * that is still there.
   */
  record CleanedUp(List<String> leftBehind) implements FromRunner {}

  /** The runner cannot go on. */
  record Failed(String message, String remedy) implements FromRunner {}

  record Heartbeat() implements FromRunner {}
}
