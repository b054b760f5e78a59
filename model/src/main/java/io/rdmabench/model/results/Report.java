package io.rdmabench.model.results;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.timeline.Period;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.workload.SpecTests;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run's verdict and all its results, as {@code -o json} prints them.
 *
 * @param rdmabenchVersion the release that measured it; absent if that was 0.1.0, or nothing ran
 * @param simulated whether {@code rdmabench simulate} made it up
 * @param benchmark absent where no benchmark was run, as after {@code rdmabench inspect}
 * @param marks the thresholds of each workload
 * @param grades the grades of all pairs; read them through {@link ResultTable#of}
 * @param problems the workloads that gave no measurement on a pair, and why
 * @param topology the switches and what is cabled to them, where they could be seen
 */
public record Report(
    String apiVersion,
    String kind,
    @Nullable String rdmabenchVersion,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean simulated,
    @Nullable Benchmark benchmark,
    Phase phase,
    String message,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<TestSummary> tests,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<Thresholds> marks,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<GradedPairs> grades,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<Measurement> measurements,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<Problem> problems,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<StorageMeasurement> storageMeasurements,
    List<Host> hosts,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<TopologyNode> topology,
    List<Finding> findings) {
  public static final String KIND = "RdmaBenchmarkReport";

  /** The passes of one workload of a burn-in. */
  public record PassList(String test, long messageSizeBytes, int queuePairs, List<Period> passes) {}

  /** They follow from the measurements, so they are written and never read. */
  @JsonProperty(access = JsonProperty.Access.READ_ONLY)
  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  public List<PassList> timelines() {
    if (benchmark == null
        || SpecTests.of(benchmark.spec()).stream().allMatch(test -> test.burnIn() == null)) {
      return List.of();
    }
    var lists = new ArrayList<PassList>();
    for (ResultSeries series : ResultTable.of(this).series()) {
      WorkloadId id = series.workload();
      series
          .timeline()
          .ifPresent(
              own ->
                  lists.add(
                      new PassList(
                          id.test(),
                          id.messageSizeBytes(),
                          id.queuePairs(),
                          Period.of(own, Integer.MAX_VALUE))));
    }
    return lists;
  }

  /** The same, with the measurements of its storage tests. */
  public Report withStorage(List<StorageMeasurement> storage) {
    return with(rdmabenchVersion, simulated, storage, topology);
  }

  /** The forwarding tables are left out, since they are large and soon out of date. */
  public Report withTopology(Topology seen) {
    return with(
        rdmabenchVersion,
        simulated,
        storageMeasurements,
        seen.nodes().stream().map(node -> node.withForwarding(null)).toList());
  }

  public Report measuredBy(@Nullable String version) {
    return with(version, simulated, storageMeasurements, topology);
  }

  public Report withVerdict(Phase other, String why) {
    return new Report(
        apiVersion,
        kind,
        rdmabenchVersion,
        simulated,
        benchmark,
        other,
        why,
        tests,
        marks,
        grades,
        measurements,
        problems,
        storageMeasurements,
        hosts,
        topology,
        findings);
  }

  public Report asSimulated() {
    return with(rdmabenchVersion, true, storageMeasurements, topology);
  }

  private Report with(
      @Nullable String version,
      boolean isSimulated,
      List<StorageMeasurement> storage,
      List<TopologyNode> nodes) {
    return new Report(
        apiVersion,
        kind,
        version,
        isSimulated,
        benchmark,
        phase,
        message,
        tests,
        marks,
        grades,
        measurements,
        problems,
        storage,
        hosts,
        nodes,
        findings);
  }

  /**
   * What was asked for, and when it ran.
   *
   * @param name the resource's; absent for a run from flags, or from a file that gives none
   * @param uid absent where there was no cluster
   * @param startTime when it left the queue; absent if it never did
   * @param completionTime absent while it is under way
   * @param spec as it was written. Each measurement holds the settings that were in force.
   * @param launch present for a run over ssh or Slurm
   */
  public record Benchmark(
      @Nullable String name,
      @Nullable String uid,
      @Nullable Instant startTime,
      @Nullable Instant completionTime,
      BenchmarkSpec spec,
      @Nullable Launch launch) {}
}
