package io.rdmabench.model.input;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.schedule.ScheduleSpec;
import java.util.Set;
import java.util.function.Supplier;

/** A benchmark or a schedule in a file. What a cluster has added to it is left behind. */
public final class ResourceDocument {

  private static final Set<String> TOP_FIELDS =
      Set.of("apiVersion", "kind", "metadata", "spec", "status");

  private final YamlDocument yaml;

  ResourceDocument(YamlDocument yaml) {
    this.yaml = yaml;
  }

  public boolean isSchedule() {
    return yaml.tree().path("kind").asText().equals(RdmaBenchmarkSchedule.KIND);
  }

  /** Does something with this document. Each mistake that it finds is told with its line. */
  public <T> T withLines(Supplier<T> use) {
    try {
      return use.get();
    } catch (InvalidInputException refusal) {
      throw SourceLines.locate(refusal, yaml.source());
    }
  }

  public RdmaBenchmark benchmark() {
    checkTop();
    var benchmark = new RdmaBenchmark();
    benchmark.setMetadata(UserMetadata.read(yaml.tree().path("metadata")));
    benchmark.setSpec(ResourceFile.spec(yaml.tree().path("spec")));
    return benchmark;
  }

  /** It is held to its schema's bounds. */
  public RdmaBenchmarkSchedule schedule() {
    checkTop();
    var schedule = new RdmaBenchmarkSchedule();
    schedule.setMetadata(UserMetadata.read(yaml.tree().path("metadata")));
    String name = schedule.getMetadata().getName();
    if (name == null || name.length() > RdmaBenchmarkSchedule.MAX_NAME_LENGTH) {
      throw new InvalidInputException(
          "metadata.name: a schedule needs a name, of %d characters at most."
              .formatted(RdmaBenchmarkSchedule.MAX_NAME_LENGTH));
    }
    schedule.setSpec(StrictMapping.read("spec", yaml.tree().path("spec"), ScheduleSpec.class));
    SchemaValidator.require(schedule.getSpec());
    if (schedule.getSpec().template().specOrEmpty().cancel() != null) {
      throw new InvalidInputException(
          "spec.template.spec.cancel is not a field of a template. To start no runs, set"
              + " spec.suspend.");
    }
    return schedule;
  }

  private void checkTop() {
    for (var field : yaml.tree().properties()) {
      if (!TOP_FIELDS.contains(field.getKey())) {
        throw new InvalidInputException(
            "%s is not a field at the top of a resource. %s"
                .formatted(
                    field.getKey(),
                    Spelling.guess(field.getKey(), TOP_FIELDS)
                        .orElse("Check its spelling, and whether it belongs under spec.")));
      }
    }
    String apiVersion = yaml.tree().path("apiVersion").asText();
    if (!apiVersion.equals(RdmaBenchmark.API_VERSION)) {
      throw new InvalidInputException(
          "apiVersion: \"%s\" is not known. Use %s."
              .formatted(apiVersion, RdmaBenchmark.API_VERSION));
    }
  }
}
