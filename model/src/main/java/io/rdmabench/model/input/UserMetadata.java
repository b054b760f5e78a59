package io.rdmabench.model.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.spec.StringFormat;
import io.rdmabench.crds.units.Sizes;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The metadata that a user writes, held to the API server's rules. */
record UserMetadata(
    @Nullable String name,
    @Nullable String generateName,
    @Nullable Map<String, @Nullable String> labels,
    @Nullable Map<String, @Nullable String> annotations) {
  private static final long MAX_ANNOTATION_BYTES = 256 * Sizes.KIB;

  /** Both kinds are cluster-scoped, so kubectl too passes over a namespace. */
  private static final Set<String> OF_THE_CLUSTER =
      Set.of(
          "creationTimestamp",
          "deletionGracePeriodSeconds",
          "deletionTimestamp",
          "finalizers",
          "generation",
          "managedFields",
          "namespace",
          "ownerReferences",
          "resourceVersion",
          "selfLink",
          "uid");

  static ObjectMeta read(JsonNode given) {
    JsonNode written = given.deepCopy();
    if (written instanceof ObjectNode fields) {
      fields.remove(OF_THE_CLUSTER);
    }
    return StrictMapping.read("metadata", written, UserMetadata.class).checked();
  }

  private ObjectMeta checked() {
    var metadata = new ObjectMeta();
    if (name != null) {
      require(StringFormat.NAME, "metadata.name", name);
      metadata.setName(name);
    }
    if (generateName != null) {
      require(StringFormat.NAME, "metadata.generateName", generateName.replaceFirst("-$", "x"));
      metadata.setGenerateName(generateName);
    }
    copy("metadata.labels", labels, metadata.getLabels());
    metadata
        .getLabels()
        .forEach(
            (key, value) -> require(StringFormat.LABEL_VALUE, "metadata.labels." + key, value));
    copy("metadata.annotations", annotations, metadata.getAnnotations());
    metadata.getAnnotations().remove("kubectl.kubernetes.io/last-applied-configuration");
    // A copy of a schedule's run is not one of its runs.
    metadata
        .getLabels()
        .keySet()
        .removeAll(Set.of(RdmaBenchmarkSchedule.NAME_LABEL, RdmaBenchmarkSchedule.TRIGGER_LABEL));
    if (metadata.getAnnotations().entrySet().stream()
            .mapToLong(entry -> (entry.getKey() + entry.getValue()).getBytes(UTF_8).length)
            .sum()
        > MAX_ANNOTATION_BYTES) {
      throw new InvalidInputException(
          "metadata.annotations: together they are larger than the limit of %s."
              .formatted(Sizes.format(MAX_ANNOTATION_BYTES)));
    }
    return metadata;
  }

  private static void copy(
      String path, @Nullable Map<String, @Nullable String> from, Map<String, String> to) {
    if (from != null) {
      from.forEach(
          (key, value) -> {
            require(StringFormat.LABEL_KEY, path + "." + key, key);
            to.put(key, requireNonNullElse(value, ""));
          });
    }
  }

  private static void require(StringFormat form, String path, String text) {
    if (!form.matches(text)) {
      throw new InvalidInputException(form.mistake(path, text));
    }
  }
}
