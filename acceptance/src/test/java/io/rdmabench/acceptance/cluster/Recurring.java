package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.schedule.ScheduleStatus;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;

/** A schedule that has been applied, as its user sees it. */
final class Recurring {
  private final SimulatedCluster cluster;
  private final String name;
  private final Set<String> seen = new HashSet<>();

  /** The spec is the inside of a YAML mapping in braces. */
  Recurring(SimulatedCluster cluster, String name, String spec) {
    this.cluster = cluster;
    this.name = name;
    cluster.create(yaml(name, spec));
  }

  static String yaml(String name, String spec) {
    return "apiVersion: rdmabench.io/v1alpha1\nkind: RdmaBenchmarkSchedule\nmetadata: {name: %s}\nspec: {%s}\n"
        .formatted(name, spec);
  }

  String name() {
    return name;
  }

  RdmaBenchmarkSchedule get() {
    return resource().require();
  }

  /** Merges the inside of a YAML mapping into the spec. */
  void change(String spec) {
    resource()
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            cluster
                .admin()
                .getKubernetesSerialization()
                .unmarshal("spec: {%s}".formatted(spec), JsonNode.class)
                .toString());
  }

  void delete() {
    resource().delete();
  }

  /** Waits until the status is of the present spec, and says so. */
  ScheduleStatus says(String words) {
    var last = new AtomicReference<RdmaBenchmarkSchedule>();
    Eventually.holds(
        () -> {
          last.set(get());
          assertThat(last.get().statusOrEmpty().observedGeneration())
              .isEqualTo(last.get().getMetadata().getGeneration());
          assertThat(last.get().getStatus().message()).contains(words);
        });
    return last.get().getStatus();
  }

  /** The names of its benchmarks, in order. */
  List<String> runs() {
    return cluster
        .watched()
        .map(RdmaBenchmark::getMetadata)
        .filter(run -> name.equals(run.getLabels().get(RdmaBenchmarkSchedule.NAME_LABEL)))
        .map(ObjectMeta::getName)
        .sorted()
        .toList();
  }

  /** Waits for a run that it has not returned before. */
  Submission nextRun() {
    String next =
        Eventually.get(
                () -> runs().stream().filter(run -> !seen.contains(run)).findFirst(),
                Optional::isPresent)
            .orElseThrow();
    seen.add(next);
    return new Submission(cluster, next);
  }

  private Resource<RdmaBenchmarkSchedule> resource() {
    return cluster.admin().resources(RdmaBenchmarkSchedule.class).withName(name);
  }
}
