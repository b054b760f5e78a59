package io.rdmabench.crds;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import io.rdmabench.crds.schedule.ScheduleSpec;
import io.rdmabench.crds.schedule.ScheduleStatus;

/** Makes benchmarks from a template. It is cluster-scoped, like them. */
@Group(RdmaBenchmark.GROUP)
@Version(RdmaBenchmark.VERSION)
@ShortNames("rdmabs")
@JsonClassDescription(
    "RdmaBenchmarkSchedule runs a benchmark at set times, as a CronJob runs a Job, and can check"
        + " each node that joins or reboots.")
@AdditionalPrinterColumn(name = "Schedule", jsonPath = ".spec.schedule")
@AdditionalPrinterColumn(name = "Timezone", jsonPath = ".spec.timeZone")
@AdditionalPrinterColumn(
    name = "Suspend",
    jsonPath = ".spec.suspend",
    type = AdditionalPrinterColumn.Type.BOOLEAN)
@AdditionalPrinterColumn(
    name = "Ready",
    jsonPath = ".status.conditions[?(@.type==\"Ready\")].status")
@AdditionalPrinterColumn(
    name = "Last Schedule",
    jsonPath = ".status.lastScheduleTime",
    type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Verdict", jsonPath = ".status.lastRun.phase")
@AdditionalPrinterColumn(
    name = "Age",
    jsonPath = ".metadata.creationTimestamp",
    type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Message", jsonPath = ".status.message", priority = 1)
public final class RdmaBenchmarkSchedule extends CustomResource<ScheduleSpec, ScheduleStatus> {
  public static final String KIND = "RdmaBenchmarkSchedule";

  /** The name becomes the value of a label, which Kubernetes limits to this length. */
  public static final int MAX_NAME_LENGTH = 63;

  /** The label on each run that names its schedule. */
  public static final String NAME_LABEL = "rdmabench.io/schedule";

  /** The label on each run that holds its {@link Trigger}. */
  public static final String TRIGGER_LABEL = "rdmabench.io/trigger";

  /** The annotation on a rerun that names the schedule whose baselines it is compared with. */
  public static final String BASELINES_ANNOTATION = "rdmabench.io/baselines-of";

  /** The annotation on a node check with a comma-separated list of nodes that may lack RDMA. */
  public static final String PRESUMED_ANNOTATION = "rdmabench.io/presumed-nodes";

  private static final long serialVersionUID = 1;

  /** Why a schedule started a run. */
  public enum Trigger {
    Time,
    NodeChange
  }

  public ScheduleStatus statusOrEmpty() {
    return requireNonNullElse(getStatus(), ScheduleStatus.EMPTY);
  }
}
