package io.rdmabench.crds.report;

import io.rdmabench.crds.host.Host;
import java.util.List;

/** All that a run found. */
public record Report(
    String apiVersion,
    String kind,
    Phase phase,
    String message,
    List<TestSummary> tests,
    List<Measurement> measurements,
    List<Host> hosts,
    List<Finding> findings) {
  public static final String KIND = "RdmaBenchmarkReport";
}
