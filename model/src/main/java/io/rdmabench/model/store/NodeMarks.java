package io.rdmabench.model.store;

import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.Toleration;
import java.util.List;

/** The names of all that the operator may set on a node to keep jobs off it. */
public final class NodeMarks {
  /** True while the last measurement of the node proved a fault in it. */
  public static final String CONDITION = "RdmaFaulty";

  /** Holds what the condition and the taints follow from, as JSON. */
  public static final String ANNOTATION = "rdmabench.io/health";

  public static final String FAULTY_TAINT = "rdmabench.io/faulty";
  public static final String UNCHECKED_TAINT = "rdmabench.io/unchecked";
  public static final List<String> TAINTS = List.of(FAULTY_TAINT, UNCHECKED_TAINT);

  /** It keeps new pods away, and evicts none. */
  public static final String EFFECT = "NoSchedule";

  private NodeMarks() {}

  public static List<Toleration> tolerations() {
    return TAINTS.stream().map(key -> new Toleration(EFFECT, key, "Exists", null, null)).toList();
  }

  public static boolean isOurs(Taint taint) {
    return TAINTS.contains(taint.getKey()) && EFFECT.equals(taint.getEffect());
  }
}
