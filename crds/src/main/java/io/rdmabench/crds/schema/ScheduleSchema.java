package io.rdmabench.crds.schema;

import static io.rdmabench.crds.schema.BenchmarkSchema.property;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.fabric8.crdv2.generator.v1.SchemaCustomizer;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.fabric8.kubernetes.api.model.apiextensions.v1.ValidationRuleBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import java.util.List;
import java.util.Map;

/** For a schedule, the parts of the schema that annotations cannot express. */
public final class ScheduleSchema implements SchemaCustomizer.Customizer {
  @Override
  public JSONSchemaProps apply(
      JSONSchemaProps schema, String input, KubernetesSerialization serialization) {
    BenchmarkSchema.dropRepeatedRules(schema);
    schema.setRequired(List.of("spec"));
    schema.setXKubernetesValidations(
        List.of(
            new ValidationRuleBuilder()
                .withRule("size(self.metadata.name) <= " + RdmaBenchmarkSchedule.MAX_NAME_LENGTH)
                .withMessage(
                    "a schedule's name is a label of its runs, so it may have 63 characters at"
                        + " most")
                .build()));
    JSONSchemaProps spec = property(schema, "spec");
    spec.setDescription("When to run, and what. It can be changed.");
    JSONSchemaProps run = property(property(spec, "template"), "spec");
    BenchmarkSchema.completeSpec(run);
    BenchmarkSchema.bound(spec, InnerBound.OF_SCHEDULE);
    run.getProperties().remove("cancel");
    JSONSchemaProps status = property(schema, "status");
    status.setDescription("What the schedule has run, and will.");
    // With no status at all, Flux would take it for ready.
    status.setDefault(JsonNodeFactory.instance.objectNode().put("observedGeneration", -1));
    BenchmarkSchema.describe(
        property(status, "conditions").getItems().getSchema(),
        Map.of(
            "type", "Ready or Stalled.",
            "status", "True or False.",
            "reason", "Scheduled, Suspended, InvalidSpec or RunRefused.",
            "message", "What is wrong, if anything is.",
            "lastTransitionTime", "When the status of this condition last changed.",
            "observedGeneration", "The generation of the spec that it is for."));
    return schema;
  }
}
