package io.rdmabench.crds.schema;

import static io.rdmabench.crds.schema.SchemaEdits.addRule;
import static io.rdmabench.crds.schema.SchemaEdits.at;
import static io.rdmabench.crds.schema.SchemaEdits.forEachField;
import static io.rdmabench.crds.schema.SchemaEdits.setFormat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.spec.StringFormat;
import java.util.List;

/** Adds to an RdmaBenchmarkSchedule's schema what annotations cannot express. */
final class ScheduleSchema {
  private ScheduleSchema() {}

  static void complete(JSONSchemaProps schema) {
    forEachField(schema, SchemaEdits::dropRepeatedRules);
    schema.setRequired(List.of("spec"));
    addRule(
        schema,
        "size(self.metadata.name) <= " + RdmaBenchmarkSchedule.MAX_NAME_LENGTH,
        "a schedule's name is a label of its runs, so it may have 63 characters at most");
    at(schema, "spec").setDescription("When to run, and what. It can be changed.");
    JSONSchemaProps template = at(schema, "spec.template");
    BenchmarkSchema.completeSpec(at(template, "spec"));
    at(template, "spec").getProperties().remove("cancel");
    at(template, "metadata.labels").setMaxProperties(64L);
    setFormat(at(template, "metadata.labels.*"), StringFormat.LABEL_VALUE);
    at(template, "metadata.annotations").setMaxProperties(64L);
    at(template, "metadata.annotations.*").setMaxLength(4096L);

    JSONSchemaProps status = at(schema, "status");
    status.setDescription("What the schedule has run, and when it runs next.");
    // Flux takes a resource with no status to be ready.
    status.setDefault(JsonNodeFactory.instance.objectNode().put("observedGeneration", -1));
    JSONSchemaProps condition = at(status, "conditions.*");
    at(condition, "type").setDescription("Ready or Stalled.");
    at(condition, "status").setDescription("True or False.");
    at(condition, "reason").setDescription("Scheduled, Suspended, InvalidSpec or RunRefused.");
    at(condition, "message").setDescription("What is wrong, if anything is.");
    at(condition, "lastTransitionTime")
        .setDescription("When the status of this condition last changed.");
    at(condition, "observedGeneration")
        .setDescription("The generation of the spec that it is for.");
  }
}
