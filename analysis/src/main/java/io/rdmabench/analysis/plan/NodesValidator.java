package io.rdmabench.analysis.plan;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.LabelSelectorRequirement;
import io.fabric8.kubernetes.api.model.Toleration;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.PatternSpec.Scope;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.input.FieldErrors;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Validates spec.nodes, and the patterns that pair those nodes. */
final class NodesValidator {
  private NodesValidator() {}

  static void check(NodesSpec nodes, FieldErrors errors) {
    errors.addIf(
        nodes.names() != null && nodes.selector() != null, "give names or selector, not both.");
    errors.addIf(
        nodes.names() == null && (nodes.peers() != null || nodes.ifFree() != null),
        "peers and ifFree go with names. List the nodes to test there.");
    if (nodes.names() != null) {
      var seen = new HashSet<String>();
      checkOnce(nodes.names(), seen, errors.in("names"));
      checkOnce(nodes.peersOrNone(), seen, errors.in("peers"));
      checkOnce(nodes.ifFreeOrNone(), seen, errors.in("ifFree"));
      errors
          .in("minCount")
          .addIf(
              nodes.minCount() != null && nodes.minCount() > seen.size(),
              "%d is more than the %s named. Lower it, or name more."
                  .formatted(nodes.minCount(), Figures.count(seen.size(), "node")));
    }
    if (nodes.selector() != null) {
      List<LabelSelectorRequirement> terms =
          requireNonNullElse(nodes.selector().getMatchExpressions(), List.of());
      for (int i = 0; i < terms.size(); i++) {
        check(terms.get(i), errors.in("selector.matchExpressions", i));
      }
    }
    List<Toleration> tolerations = requireNonNullElse(nodes.tolerations(), List.of());
    for (int i = 0; i < tolerations.size(); i++) {
      check(tolerations.get(i), errors.in("tolerations", i));
    }
  }

  private static void checkOnce(List<String> names, Set<String> seen, FieldErrors errors) {
    names.forEach(name -> errors.addIf(!seen.add(name), name + " is listed twice. List it once."));
  }

  private static void check(LabelSelectorRequirement term, FieldErrors errors) {
    if (term.getKey() == null || term.getOperator() == null) {
      errors.add("an expression needs a key and an operator. Add them.");
    } else {
      errors.addIf(
          term.getOperator().endsWith("In")
              == requireNonNullElse(term.getValues(), List.of()).isEmpty(),
          "In and NotIn need values, and Exists and DoesNotExist take none.");
    }
  }

  /** Each of these errors would make the API server refuse every runner pod. */
  private static void check(Toleration toleration, FieldErrors errors) {
    boolean anyValue = "Exists".equals(toleration.getOperator());
    errors.addIf(
        toleration.getKey() == null && !anyValue,
        "it has no key. Add one, or to tolerate every taint, operator Exists.");
    errors.addIf(
        anyValue && !requireNonNullElse(toleration.getValue(), "").isEmpty(),
        "operator Exists takes no value. Remove it.");
    errors.addIf(
        toleration.getTolerationSeconds() != null && !"NoExecute".equals(toleration.getEffect()),
        "tolerationSeconds needs effect NoExecute. Set that, or remove it.");
  }

  static void check(PatternSpec pattern, NodesSpec nodes, FieldErrors errors) {
    errors.addIf(
        (pattern.pairs() != null) != (pattern.type() == PatternSpec.Type.Pairs),
        "type Pairs needs pairs, and no other type takes them.");
    errors.addIf(
        pattern.type() != PatternSpec.Type.Incast
            && (pattern.target() != null || pattern.senders() != null),
        "target and senders belong to type Incast. Remove them.");
    errors.addIf(
        pattern.type() == PatternSpec.Type.Incast
            && pattern.concurrentPairLimit()
                < requireNonNullElse(pattern.senders(), PatternSpec.DEFAULT_SENDERS),
        "an incast has more senders than maxConcurrentPairs allows. Lower senders.");
    LoadValidator.check(pattern, errors);
    checkScope(pattern, nodes, errors);
    if (pattern.pairs() != null) {
      checkPairs(pattern.pairs(), errors.in("pairs"));
    }
    if (nodes.names() != null) {
      Set<String> names = Set.copyOf(nodes.names());
      for (String node : pattern.namedNodes().toList()) {
        errors.addIf(
            !names.contains(node),
            node + " is not among nodes.names. Add it there, or correct it here.");
      }
    }
  }

  private static void checkScope(PatternSpec pattern, NodesSpec nodes, FieldErrors errors) {
    boolean fixed =
        pattern.type() == PatternSpec.Type.Pairs || pattern.type() == PatternSpec.Type.Loopback;
    boolean scoped = pattern.scopeOrAny() != Scope.Any;
    errors.addIf(
        fixed && (scoped || pattern.seed() != null),
        "type %s leaves no choice of pairs, so scope and seed do nothing. Remove them."
            .formatted(pattern.type()));
    errors.addIf(
        scoped && nodes.topologyLabel() == null,
        "scope %s needs groups. Set nodes.topologyLabel.".formatted(pattern.scope()));
    errors.addIf(
        pattern.crossesRails()
            && (pattern.type() == PatternSpec.Type.Incast
                || pattern.type().isCollective()
                || pattern.type() == PatternSpec.Type.Loopback),
        "crossRail works with Ring, Pairs and AllPairs. Remove it.");
  }

  private static void checkPairs(List<PatternSpec.Pair> pairs, FieldErrors errors) {
    var seen = new HashSet<PatternSpec.Pair>();
    for (PatternSpec.Pair pair : pairs) {
      errors.addIf(
          pair.client().equals(pair.server()),
          pair.client() + " is paired with itself. Use type Loopback for that.");
      errors.addIf(
          !seen.add(pair),
          "%s → %s is listed twice. List it once.".formatted(pair.client(), pair.server()));
    }
  }
}
