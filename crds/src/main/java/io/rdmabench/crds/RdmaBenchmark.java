package io.rdmabench.crds;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Phase;

/** One run of a benchmark. It is cluster-scoped, like the nodes that it tests. */
@Group(RdmaBenchmark.GROUP)
@Version(RdmaBenchmark.VERSION)
@ShortNames("rdmab")
@JsonClassDescription(
    "RdmaBenchmark measures the RDMA fabric between nodes, once, and holds the verdict. An empty"
        + " spec checks every node that has the chart's RDMA resource.")
@AdditionalPrinterColumn(name = "Pattern", jsonPath = ".status.summary.pattern")
@AdditionalPrinterColumn(
    name = "Nodes",
    jsonPath = ".status.summary.nodes",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Phase", jsonPath = ".status.phase")
@AdditionalPrinterColumn(name = "Progress", jsonPath = ".status.summary.progress")
@AdditionalPrinterColumn(name = "Bandwidth", jsonPath = ".status.summary.bandwidth")
@AdditionalPrinterColumn(name = "Latency", jsonPath = ".status.summary.latency")
@AdditionalPrinterColumn(name = "Suspects", jsonPath = ".status.summary.suspects")
@AdditionalPrinterColumn(
    name = "Age",
    jsonPath = ".metadata.creationTimestamp",
    type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Message", jsonPath = ".status.message", priority = 1)
public final class RdmaBenchmark extends CustomResource<BenchmarkSpec, BenchmarkStatus> {
  public static final String GROUP = "rdmabench.io";
  public static final String VERSION = "v1alpha1";
  public static final String API_VERSION = GROUP + "/" + VERSION;
  public static final String KIND = "RdmaBenchmark";

  /** The generated class path resource that holds the schema of each kind's spec, as JSON. */
  public static final String SPEC_SCHEMAS = "/io/rdmabench/crds/spec-schemas.json";

  private static final long serialVersionUID = 1;

  public BenchmarkSpec specOrEmpty() {
    return requireNonNullElse(getSpec(), BenchmarkSpec.EMPTY);
  }

  public BenchmarkStatus statusOrEmpty() {
    return requireNonNullElse(getStatus(), BenchmarkStatus.EMPTY);
  }

  public String name() {
    return getMetadata().getName();
  }

  /** A benchmark that the operator has not seen yet counts as queued. */
  public Phase phase() {
    return requireNonNullElse(statusOrEmpty().phase(), Phase.Queued);
  }
}
