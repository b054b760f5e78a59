package io.rdmabench.crds.schema;

import static io.rdmabench.crds.schema.SchemaEdits.addRule;
import static io.rdmabench.crds.schema.SchemaEdits.at;
import static io.rdmabench.crds.schema.SchemaEdits.forEachField;
import static io.rdmabench.crds.schema.SchemaEdits.setEnum;
import static io.rdmabench.crds.schema.SchemaEdits.setFormat;
import static io.rdmabench.crds.schema.SchemaEdits.setRange;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.rdmabench.crds.spec.StringFormat;
import io.rdmabench.crds.spec.TestSpec;
import java.util.List;
import java.util.Set;

/** Adds to an RdmaBenchmark's schema what annotations cannot express. */
final class BenchmarkSchema {
  private static final Set<String> MUTABLE_FIELDS = Set.of("cancel", "ttlAfterFinished");
  private static final long MAX_NAME_LENGTH = StringFormat.NAME.maxLength();

  /** The most characters in a quantity, such as 64Ki. */
  private static final long MAX_QUANTITY_LENGTH = 32;

  private BenchmarkSchema() {}

  static void complete(JSONSchemaProps schema) {
    forEachField(schema, SchemaEdits::dropRepeatedRules);
    JSONSchemaProps spec = at(schema, "spec");
    spec.setDescription(
        "What to measure, and where. Every field is optional. Like a Job's, it cannot be changed,"
            + " except for cancel and ttlAfterFinished.");
    // The API server skips a rule on oldSelf unless both versions have a spec.
    spec.setDefault(JsonNodeFactory.instance.objectNode());
    addRule(
        spec,
        immutabilityRule(spec),
        "a benchmark runs once and its spec cannot be changed. To run again, use"
            + " kubectl replace --force -f FILE, or apply it under a new name");
    addRule(
        spec,
        "!has(oldSelf.cancel) || !oldSelf.cancel || (has(self.cancel) && self.cancel)",
        "a cancelled benchmark cannot go on. To run again, use kubectl replace --force -f FILE");
    completeSpec(spec);
    completeStatus(at(schema, "status"));
  }

  /** Adds the bounds that a spec has both in a benchmark and in a schedule's template. */
  static void completeSpec(JSONSchemaProps spec) {
    setFormat(at(spec, "baseline.name"), StringFormat.NAME);
    setFormat(at(spec, "nodes.topologyLabel"), StringFormat.LABEL_KEY);
    // This can be set after the run, when the status would no longer report an error in it.
    setFormat(at(spec, "ttlAfterFinished"), StringFormat.TTL);
    setRange(at(spec, "rails.*.mtu"), 256, 4096);
    setRange(at(spec, "tests.*.queuePairs.*"), 1, TestSpec.MAX_QUEUE_PAIRS);
    for (String nodeName :
        List.of("nodes.names.*", "nodes.peers.*", "nodes.ifFree.*", "storageTests.*.clients.*")) {
      at(spec, nodeName).setMinLength(1L);
      at(spec, nodeName).setMaxLength(MAX_NAME_LENGTH);
    }
    forEachField(
        spec,
        field -> {
          if (Boolean.TRUE.equals(field.getXKubernetesIntOrString())) {
            field.setMaxLength(MAX_QUANTITY_LENGTH);
          }
        });
    // Kubernetes' own types come with no bounds and no descriptions.
    completeSelector(at(spec, "nodes.selector"));
    completeToleration(at(spec, "nodes.tolerations.*"));
  }

  private static void completeSelector(JSONSchemaProps selector) {
    at(selector, "matchLabels").setDescription("Labels that a node must have, with these values.");
    at(selector, "matchLabels").setMaxProperties(64L);
    setFormat(at(selector, "matchLabels.*"), StringFormat.LABEL_VALUE);
    at(selector, "matchExpressions")
        .setDescription("Requirements that a node's labels must all meet.");
    at(selector, "matchExpressions").setMaxItems(64L);
    JSONSchemaProps expression = at(selector, "matchExpressions.*");
    at(expression, "key").setDescription("The label's name.");
    setFormat(at(expression, "key"), StringFormat.LABEL_KEY);
    at(expression, "operator").setDescription("In, NotIn, Exists or DoesNotExist.");
    setEnum(at(expression, "operator"), "In", "NotIn", "Exists", "DoesNotExist");
    at(expression, "values").setDescription("The values, for In and NotIn.");
    at(expression, "values").setMaxItems(4096L);
    setFormat(at(expression, "values.*"), StringFormat.LABEL_VALUE);
  }

  private static void completeToleration(JSONSchemaProps toleration) {
    at(toleration, "key")
        .setDescription(
            "The taint's key. With the operator Exists, leave it out to tolerate every taint.");
    setFormat(at(toleration, "key"), StringFormat.LABEL_KEY);
    at(toleration, "operator").setDescription("Equal or Exists. Default: Equal.");
    setEnum(at(toleration, "operator"), "Equal", "Exists");
    at(toleration, "value").setDescription("The taint's value, for the operator Equal.");
    setFormat(at(toleration, "value"), StringFormat.LABEL_VALUE);
    at(toleration, "effect")
        .setDescription("NoSchedule, PreferNoSchedule or NoExecute. Default: all of them.");
    setEnum(at(toleration, "effect"), "NoSchedule", "PreferNoSchedule", "NoExecute");
    at(toleration, "tolerationSeconds")
        .setDescription(
            "How long a runner may stay after a NoExecute taint appears. Default: no limit.");
    setRange(at(toleration, "tolerationSeconds"), 0, 604_800);
  }

  private static void completeStatus(JSONSchemaProps status) {
    status.setDescription("Where the run stands, and what it found.");
    addRule(
        status,
        "!has(oldSelf.phase) || oldSelf.phase in ['Queued', 'Starting', 'Running'] ||"
            + " (has(self.phase) && self.phase == oldSelf.phase)",
        "a benchmark that has ended keeps its phase");
    completeRunners(at(status, "runners"));
    JSONSchemaProps condition = at(status, "conditions.*");
    at(condition, "type").setDescription("Complete or Passed.");
    at(condition, "status").setDescription("True, False or Unknown.");
    at(condition, "reason").setDescription("The phase.");
    at(condition, "message").setDescription("How the run ended.");
    at(condition, "lastTransitionTime")
        .setDescription("When the status of this condition last changed.");
    at(condition, "observedGeneration")
        .setDescription("Not set, since the spec cannot be changed.");
  }

  private static void completeRunners(JSONSchemaProps runners) {
    // As a map, the list lets each runner own its entry in server-side apply.
    runners.setXKubernetesListType("map");
    runners.setXKubernetesListMapKeys(List.of("node"));
    // One number too large for its Java type would make every list of benchmarks unreadable.
    for (String count :
        List.of(
            "outcomes", "omittedResults", "results.*.messageSizeBytes", "results.*.queuePairs")) {
      setRange(at(runners, "*." + count), 0, Integer.MAX_VALUE);
    }
    setRange(at(runners, "*.results.*.messages"), 0, 0x1p53);
    at(runners, "*.results").setMaxItems(32L);
    for (String name : List.of("test", "device", "peer")) {
      at(runners, "*.results.*." + name).setMaxLength(MAX_NAME_LENGTH);
    }
  }

  private static String immutabilityRule(JSONSchemaProps spec) {
    return spec.getProperties().keySet().stream()
        .filter(field -> !MUTABLE_FIELDS.contains(field))
        .sorted()
        .map(
            "(has(self.%1$s) ? has(oldSelf.%1$s) && self.%1$s == oldSelf.%1$s : !has(oldSelf.%1$s))"
                ::formatted)
        .collect(joining(" && "));
  }
}
