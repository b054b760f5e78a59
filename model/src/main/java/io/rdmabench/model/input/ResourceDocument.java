package io.rdmabench.model.input;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.schedule.ScheduleSpec;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.model.json.Json;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A benchmark or a schedule in a file. Its status, and all else that a cluster adds, is ignored.
 */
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

  /** Runs a check of this document, and adds the line number to each error that it throws. */
  public <T> T withLines(Supplier<T> check) {
    try {
      return check.get();
    } catch (InvalidInputException e) {
      throw e.mapPaths(yaml::withLine);
    }
  }

  /** Throws all errors at once, with those that the given check finds in the spec. */
  public RdmaBenchmark benchmark(Consumer<BenchmarkSpec> check) {
    var benchmark = new RdmaBenchmark();
    read(benchmark, BenchmarkSpec.class, check.andThen(spec -> benchmark.setSpec(spec)));
    return benchmark;
  }

  public RdmaBenchmarkSchedule schedule(Consumer<ScheduleSpec> check) {
    if (fieldOrEmpty("spec").at("/template/spec").has("cancel")) {
      throw new InvalidInputException(
          "spec.template.spec.cancel",
          "is not a field of a template. To start no runs, set spec.suspend.");
    }
    var schedule = new RdmaBenchmarkSchedule();
    read(schedule, ScheduleSpec.class, check.andThen(spec -> schedule.setSpec(spec)));
    return schedule;
  }

  private <S> void read(HasMetadata resource, Class<S> type, Consumer<S> takeSpec) {
    InvalidInputException.checkAll(
        List.of(
            this::checkTopLevel,
            () -> resource.setMetadata(metadata()),
            () ->
                SchemaValidator.checkSpec(
                    resource.getKind(),
                    fieldOrEmpty("spec"),
                    valid -> takeSpec.accept(Json.MAPPER.convertValue(valid, type)))));
  }

  private ObjectMeta metadata() {
    ObjectMeta metadata = UserMetadata.read(fieldOrEmpty("metadata"));
    String name = metadata.getName();
    if (isSchedule() && (name == null || name.length() > RdmaBenchmarkSchedule.MAX_NAME_LENGTH)) {
      throw new InvalidInputException(
          "metadata.name",
          "a schedule needs a name, of %d characters at most."
              .formatted(RdmaBenchmarkSchedule.MAX_NAME_LENGTH));
    }
    return metadata;
  }

  private JsonNode fieldOrEmpty(String name) {
    return yaml.tree().hasNonNull(name) ? yaml.tree().get(name) : Json.MAPPER.createObjectNode();
  }

  private void checkTopLevel() {
    for (var field : yaml.tree().properties()) {
      if (!TOP_FIELDS.contains(field.getKey())) {
        throw new InvalidInputException(
            field.getKey(),
            "is not a field at the top of a resource. "
                + Spelling.guess(field.getKey(), TOP_FIELDS)
                    .orElse("Check its spelling, and whether it belongs under spec."));
      }
    }
    String apiVersion = yaml.tree().path("apiVersion").asText();
    if (!apiVersion.equals(RdmaBenchmark.API_VERSION)) {
      throw new InvalidInputException(
          "apiVersion",
          "\"%s\" is not known. Use %s.".formatted(apiVersion, RdmaBenchmark.API_VERSION));
    }
  }
}
