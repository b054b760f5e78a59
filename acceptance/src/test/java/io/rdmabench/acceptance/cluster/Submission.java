package io.rdmabench.acceptance.cluster;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.StoredRun;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A benchmark that has been applied, as its user sees it. */
public final class Submission {
  private final SimulatedCluster cluster;
  private final String name;
  private final String uid;

  Submission(SimulatedCluster cluster, String name) {
    this.cluster = cluster;
    this.name = name;
    uid = resource().getMetadata().getUid();
  }

  public String name() {
    return name;
  }

  public BenchmarkStatus status() {
    return resource().statusOrEmpty();
  }

  /** Fails as soon as it has ended in another phase. */
  public BenchmarkStatus reaches(Phase phase) {
    BenchmarkStatus status = until(seen -> seen.phase() == phase);
    assertThat(status.phase()).as(status.message()).isEqualTo(phase);
    return status;
  }

  BenchmarkStatus says(Phase phase, String words) {
    BenchmarkStatus status = until(seen -> seen.phase() == phase && seen.message().contains(words));
    assertThat(status.phase() + ": " + status.message()).startsWith(phase.name()).contains(words);
    return status;
  }

  void cancel() {
    cluster.kubectl(
        "patch", "rdmabenchmark", name, "--type=merge", "--patch={\"spec\": {\"cancel\": true}}");
  }

  void delete() {
    cluster.admin().resources(RdmaBenchmark.class).withName(name).delete();
  }

  void leavesNoRunner() {
    Eventually.holds(
        () -> assertThat(roles()).as(name).doesNotContain("runner", "token", "assignment"));
  }

  /** Both in what is stored and in what was judged, retests aside. */
  void measuredEachOnce(int count) {
    assertThat(measurements())
        .as(name)
        .filteredOn(measured -> !measured.retest())
        .map(measured -> measured.workloadLabel() + " " + measured.pairLabel())
        .doesNotHaveDuplicates()
        .hasSize(count);
    assertThat(status().tests().stream().mapToLong(TestSummary::measurements).sum())
        .as(name)
        .isEqualTo(count);
  }

  boolean hasPods() {
    var onlyOne = new ListOptionsBuilder().withLimit(1L).build();
    return !cluster
        .admin()
        .pods()
        .inNamespace(SimulatedCluster.NAMESPACE)
        .withLabel(RunRef.RUN_LABEL, uid)
        .list(onlyOne)
        .getItems()
        .isEmpty();
  }

  List<Pod> pods() {
    return cluster
        .admin()
        .pods()
        .inNamespace(SimulatedCluster.NAMESPACE)
        .withLabel(RunRef.RUN_LABEL, uid)
        .list()
        .getItems();
  }

  /** The roles of the pods, ConfigMaps and Secrets that exist for it. */
  Set<String> roles() {
    return Stream.of(Pod.class, ConfigMap.class, Secret.class)
        .<HasMetadata>flatMap(
            type ->
                cluster
                    .admin()
                    .resources(type)
                    .inAnyNamespace()
                    .withLabel(RunRef.RUN_LABEL, uid)
                    .list()
                    .getItems()
                    .stream())
        .map(object -> object.getMetadata().getLabels().get(RunRef.ROLE_LABEL))
        .collect(toSet());
  }

  List<Event> events() {
    return cluster
        .admin()
        .v1()
        .events()
        .inAnyNamespace()
        .withField("involvedObject.uid", uid)
        .list()
        .getItems();
  }

  /** Found the way that the status says. */
  List<ConfigMap> storedResults() {
    BenchmarkStatus.ResultsRef where = status().resultsRef();
    return cluster
        .admin()
        .configMaps()
        .inNamespace(where.namespace())
        .withLabelSelector(where.selector())
        .list()
        .getItems();
  }

  List<Measurement> measurements() {
    return storedResults().stream()
        .flatMap(stored -> Chunk.in(stored).read(Outcome.class).stream())
        .filter(Measurement.class::isInstance)
        .map(Measurement.class::cast)
        .toList();
  }

  RunRef run() {
    return new RunRef(name, uid, SimulatedCluster.NAMESPACE);
  }

  void patch(String mergePatch) {
    cluster
        .admin()
        .resources(RdmaBenchmark.class)
        .withName(name)
        .patch(PatchContext.of(PatchType.JSON_MERGE), mergePatch);
  }

  boolean exists() {
    return cluster.admin().resources(RdmaBenchmark.class).withName(name).get() != null;
  }

  RdmaBenchmark resource() {
    return cluster.admin().resources(RdmaBenchmark.class).withName(name).require();
  }

  private BenchmarkStatus until(Predicate<BenchmarkStatus> wanted) {
    return Eventually.get(
        () ->
            cluster
                .watched(name)
                .filter(seen -> seen.getMetadata().getUid().equals(uid))
                .map(RdmaBenchmark::statusOrEmpty)
                .orElse(BenchmarkStatus.EMPTY),
        seen -> seen.phase() != null && (seen.phase().isFinal() || wanted.test(seen)));
  }

  StoredRun stored() {
    return new StoredRun(run(), cluster.admin().configMaps().inNamespace(run().namespace())::list);
  }
}
