package io.rdmabench.operator;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.store.Benchmarks;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.operator.store.RunObjects;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A benchmark in a {@link ManualCluster}, as its user sees it. */
public record ManualRun(ManualCluster cluster, String name) {
  public boolean exists() {
    return find().isPresent();
  }

  public RdmaBenchmark resource() {
    return find().orElseThrow(() -> new AssertionError(name + " does not exist"));
  }

  public BenchmarkStatus status() {
    return resource().statusOrEmpty();
  }

  /** Lets time pass until it is in this phase. Fails once it has ended in another. */
  public BenchmarkStatus reaches(Phase phase) {
    return says(phase, "");
  }

  public BenchmarkStatus says(Phase phase, String words) {
    cluster.runUntil(
        () ->
            Benchmarks.hasEnded(resource())
                || (status().phase() == phase && status().message().contains(words)));
    assertThat(status().phase() + ": " + status().message())
        .startsWith(phase.name())
        .contains(words);
    return status();
  }

  /** From leaving the queue to the verdict. */
  public Duration took() {
    return Duration.between(Instant.parse(status().startTime()), Benchmarks.endOf(resource()));
  }

  public void patch(String mergePatch) {
    cluster.patch(resource(), mergePatch);
  }

  public void cancel() {
    patch("{\"spec\": {\"cancel\": true}}");
  }

  /** The one finding that has this reason. */
  public Finding finding(Reason reason) {
    List<Finding> found =
        status().findings().stream().filter(finding -> Reason.of(finding) == reason).toList();
    assertThat(found).as("%s among %s", reason, status().findings()).hasSize(1);
    return found.getFirst();
  }

  public RunRef ref() {
    return cluster.operator().namespace.objectsOf(resource()).run();
  }

  public List<Measurement> measurements() {
    return new RunObjects(cluster.client, ref())
        .stored()
        .outcomes()
        .map(Measurement.class::cast)
        .toList();
  }

  /** Both in what is stored and in what was judged, retests aside. */
  public void measuredEachOnce(int count) {
    assertThat(measurements())
        .filteredOn(measured -> !measured.retest())
        .map(measured -> measured.workloadLabel() + " " + measured.pairLabel())
        .doesNotHaveDuplicates()
        .hasSize(count);
    assertThat(status().tests().stream().mapToLong(TestSummary::measurements).sum())
        .isEqualTo(count);
  }

  public List<Pod> pods() {
    return own(Pod.class).toList();
  }

  /** The roles of the pods, ConfigMaps and Secrets that exist for it. */
  public Set<String> roles() {
    return Stream.of(Pod.class, ConfigMap.class, Secret.class)
        .<HasMetadata>flatMap(this::own)
        .map(object -> object.getMetadata().getLabels().get(RunRef.ROLE_LABEL))
        .collect(toSet());
  }

  public void leavesNoRunner() {
    cluster.tick();
    assertThat(roles()).doesNotContain("runner", "token", "assignment");
  }

  /** Each as its type and reason, in order. */
  public List<String> events() {
    return cluster.api.all(Event.class).stream()
        .filter(event -> event.getInvolvedObject().getName().equals(name))
        .map(event -> event.getType() + " " + event.getReason())
        .toList();
  }

  private Optional<RdmaBenchmark> find() {
    return cluster.api.all(RdmaBenchmark.class).stream()
        .filter(benchmark -> benchmark.name().equals(name))
        .findFirst();
  }

  private <T extends HasMetadata> Stream<T> own(Class<T> type) {
    String uid = ref().uid();
    return cluster.api.all(type).stream()
        .filter(object -> uid.equals(object.getMetadata().getLabels().get(RunRef.RUN_LABEL)));
  }
}
