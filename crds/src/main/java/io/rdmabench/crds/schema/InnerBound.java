package io.rdmabench.crds.schema;

import io.rdmabench.crds.spec.StringFormat;
import io.rdmabench.crds.spec.TestSpec;
import java.util.List;
import java.util.Map;

/**
 * A bound that no annotation can express: on the entries of a list or a map, or within a type of
 * Kubernetes. Both the CRD and {@code SchemaValidator} are made from these.
 */
public sealed interface InnerBound {
  /** The characters of a quantity, such as 64Ki. */
  int MAX_QUANTITY_LENGTH = 32;

  /** By their paths in a benchmark's spec, where * stands for every entry. */
  Map<String, InnerBound> OF_BENCHMARK =
      Map.ofEntries(
          Map.entry("baseline.name", new Text(StringFormat.NAME)),
          Map.entry("nodes.names.*", new Length(1, StringFormat.NAME.maxLength())),
          Map.entry("nodes.selector.matchLabels", new Length(0, 64)),
          Map.entry("nodes.selector.matchLabels.*", new Text(StringFormat.LABEL_VALUE)),
          Map.entry("nodes.selector.matchExpressions", new Length(0, 64)),
          Map.entry("nodes.selector.matchExpressions.*.key", new Text(StringFormat.LABEL_KEY)),
          Map.entry(
              "nodes.selector.matchExpressions.*.operator",
              new OneOf(List.of("In", "NotIn", "Exists", "DoesNotExist"))),
          Map.entry("nodes.selector.matchExpressions.*.values", new Length(0, 4096)),
          Map.entry(
              "nodes.selector.matchExpressions.*.values.*", new Text(StringFormat.LABEL_VALUE)),
          Map.entry("nodes.tolerations.*.key", new Text(StringFormat.LABEL_KEY)),
          Map.entry("nodes.tolerations.*.operator", new OneOf(List.of("Equal", "Exists"))),
          Map.entry("nodes.tolerations.*.value", new Text(StringFormat.LABEL_VALUE)),
          Map.entry(
              "nodes.tolerations.*.effect",
              new OneOf(List.of("NoSchedule", "PreferNoSchedule", "NoExecute"))),
          Map.entry("nodes.tolerations.*.tolerationSeconds", new Range(0, 604_800)),
          Map.entry("nodes.topologyLabel", new Text(StringFormat.LABEL_KEY)),
          Map.entry("storageTests.*.clients.*", new Length(1, StringFormat.NAME.maxLength())),
          Map.entry("tests.*.queuePairs.*", new Range(1, TestSpec.MAX_QUEUE_PAIRS)),
          // It can be set after the run, when no status would tell of a mistake.
          Map.entry("ttlAfterFinished", new Text(StringFormat.LIFETIME)));

  /** The same for a schedule's spec, but for the benchmark's in it. */
  Map<String, InnerBound> OF_SCHEDULE =
      Map.of(
          "template.metadata.labels", new Length(0, 64),
          "template.metadata.labels.*", new Text(StringFormat.LABEL_VALUE),
          "template.metadata.annotations", new Length(0, 64),
          "template.metadata.annotations.*", new Length(0, 4096));

  /** Of a text, a list or a map. */
  record Length(long least, long most) implements InnerBound {}

  /** Of a number. */
  record Range(long least, long most) implements InnerBound {}

  /** A text of this form. */
  record Text(StringFormat form) implements InnerBound {}

  /** One of these words. */
  record OneOf(List<String> words) implements InnerBound {}
}
