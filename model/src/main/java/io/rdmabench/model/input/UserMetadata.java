package io.rdmabench.model.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.spec.StringFormat;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.json.Json;
import java.util.Map;
import java.util.Set;

/** Reads the part of a resource's metadata that a user writes, by the API server's rules. */
final class UserMetadata {
  private static final long MAX_ANNOTATION_BYTES = 256 * Sizes.KIB;

  /** The fields that a cluster sets. kubectl too ignores the namespace of a cluster-scoped kind. */
  private static final Set<String> IGNORED =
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

  /** A CRD has no schema for its metadata. */
  private static final String SCHEMA =
      """
      {"type": "object", "properties": {
        "name": {"type": "string"},
        "generateName": {"type": "string"},
        "labels": {"type": "object", "additionalProperties": {"type": "string", "nullable": true}},
        "annotations": {"type": "object", "additionalProperties": {"type": "string", "nullable": true}}}}
      """;

  private UserMetadata() {}

  static ObjectMeta read(JsonNode given) {
    if (given instanceof ObjectNode fields) {
      fields.remove(IGNORED);
    }
    SchemaValidator.check("metadata", given, Json.read(SCHEMA, JsonNode.class));
    var metadata = new ObjectMeta();
    metadata.setName(given.path("name").textValue());
    if (metadata.getName() != null) {
      require(StringFormat.NAME, "metadata.name", metadata.getName());
    }
    String prefix = given.path("generateName").textValue();
    metadata.setGenerateName(prefix);
    if (prefix != null) {
      require(StringFormat.NAME, "metadata.generateName", prefix.replaceFirst("-$", "x"));
    }
    Map<String, String> labels = metadata.getLabels();
    given.path("labels").forEachEntry((key, value) -> labels.put(key, value.asText("")));
    labels.forEach(
        (key, value) -> require(StringFormat.LABEL_VALUE, "metadata.labels." + key, value));
    // A copy of a schedule's run does not belong to that schedule.
    labels.remove(RdmaBenchmarkSchedule.NAME_LABEL);
    labels.remove(RdmaBenchmarkSchedule.TRIGGER_LABEL);
    Map<String, String> annotations = metadata.getAnnotations();
    given.path("annotations").forEachEntry((key, value) -> annotations.put(key, value.asText("")));
    annotations.remove("kubectl.kubernetes.io/last-applied-configuration");
    String allText = String.join("", annotations.keySet()) + String.join("", annotations.values());
    if (allText.getBytes(UTF_8).length > MAX_ANNOTATION_BYTES) {
      throw new InvalidInputException(
          "metadata.annotations",
          "together they are larger than the limit of %s."
              .formatted(Sizes.format(MAX_ANNOTATION_BYTES)));
    }
    return metadata;
  }

  private static void require(StringFormat format, String path, String text) {
    if (!format.matches(text)) {
      throw new InvalidInputException(path, format.mismatch(text));
    }
  }
}
