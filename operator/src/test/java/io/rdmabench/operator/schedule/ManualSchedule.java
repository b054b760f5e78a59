package io.rdmabench.operator.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Node;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.schedule.ScheduleStatus;
import io.rdmabench.operator.ManualCluster;
import io.rdmabench.operator.ManualNode;
import io.rdmabench.operator.ManualRun;
import io.rdmabench.operator.metrics.Scraped;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The one schedule of a {@link ManualCluster}, as its user sees it. */
public final class ManualSchedule {
  static final String NAME = "nightly";
  static final String ONE_TEST = "tests: [{name: bw, messageSizes: [1Mi], queuePairs: [4]}]";

  private final ManualCluster cluster;
  private final Set<String> seen = new HashSet<>();
  private ScheduleControllers schedulers;

  private ManualSchedule(ManualCluster cluster, String yaml) {
    this.cluster = cluster;
    cluster
        .client
        .resource(
            cluster
                .client
                .getKubernetesSerialization()
                .unmarshal(yaml, RdmaBenchmarkSchedule.class))
        .create();
    cluster.alsoReconcile(
        operator -> {
          schedulers = operator.scheduleControllers;
          return () -> operator.schedules.all().forEach(schedulers::advance);
        });
  }

  /** Both texts are the insides of a YAML mapping in braces. */
  static ManualSchedule of(ManualCluster cluster, String restOfSpec, String templateSpec) {
    return named(cluster, NAME, restOfSpec, templateSpec);
  }

  public static ManualSchedule named(
      ManualCluster cluster, String name, String restOfSpec, String templateSpec) {
    return new ManualSchedule(
        cluster,
        """
        apiVersion: rdmabench.io/v1alpha1
        kind: RdmaBenchmarkSchedule
        metadata: {name: %s}
        spec: {template: {spec: {%s}}, %s}
        """
            .formatted(name, templateSpec, restOfSpec));
  }

  static ManualSchedule ofExample(ManualCluster cluster) {
    return new ManualSchedule(cluster, read("examples/nightly.yaml"));
  }

  static String read(String pathInRepository) {
    try {
      return Files.readString(Path.of(System.getProperty("rdmabench.root"), pathInRepository));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  RdmaBenchmarkSchedule resource() {
    return cluster.api.all(RdmaBenchmarkSchedule.class).getFirst();
  }

  /** After one more second. */
  ScheduleStatus status() {
    cluster.tick();
    return resource().statusOrEmpty();
  }

  /** Merges the inside of a YAML mapping into the spec. */
  void change(String spec) {
    cluster.patch(
        resource(),
        cluster
            .client
            .getKubernetesSerialization()
            .unmarshal("spec: {%s}".formatted(spec), JsonNode.class)
            .toString());
  }

  List<String> runs() {
    return cluster.api.all(RdmaBenchmark.class).stream()
        .filter(run -> run.hasOwnerReferenceFor(resource()))
        .map(RdmaBenchmark::name)
        .toList();
  }

  /** Lets time pass until there is a run that it has not returned before. */
  ManualRun nextRun() {
    cluster.runUntil(() -> !seen.containsAll(runs()));
    List<String> newer = runs().stream().filter(run -> !seen.contains(run)).toList();
    assertThat(newer).hasSize(1);
    seen.addAll(newer);
    return new ManualRun(cluster, newer.getFirst());
  }

  /** Skips to the schedule's next time. */
  ManualRun nextTimedRun() {
    Instant next = Instant.parse(status().nextScheduleTime());
    cluster.clock.advance(Duration.between(cluster.clock.instant(), next));
    return nextRun();
  }

  /** After one more second. */
  Scraped scrape() {
    cluster.tick();
    return Scraped.from(cluster.operator());
  }

  List<String> events() {
    return cluster.api.all(Event.class).stream()
        .filter(event -> event.getInvolvedObject().getName().equals(NAME))
        .map(Event::getReason)
        .toList();
  }

  void reboot(ManualNode node) {
    cluster.patch(
        objectOf(node),
        "{\"status\": {\"nodeInfo\": {\"bootID\": \"%s\"}}}".formatted(cluster.clock.instant()));
  }

  /** It keeps its name, and gets a new UID. */
  void replace(ManualNode node) {
    Node old = objectOf(node);
    cluster.client.resource(old).delete();
    cluster
        .client
        .resource(old.edit().editMetadata().withResourceVersion(null).and().build())
        .create();
  }

  private Node objectOf(ManualNode node) {
    return cluster.client.nodes().withName(node.name).require();
  }
}
