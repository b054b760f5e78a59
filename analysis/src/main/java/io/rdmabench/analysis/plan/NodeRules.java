package io.rdmabench.analysis.plan;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.LabelSelectorRequirement;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.PatternSpec.Scope;
import io.rdmabench.crds.units.Figures;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Checks the choice of nodes, and the patterns over them. */
final class NodeRules {
  private static final Set<String> SELECTOR_OPERATORS =
      Set.of("In", "NotIn", "Exists", "DoesNotExist");

  private NodeRules() {}

  static void check(NodesSpec nodes, Mistakes mistakes) {
    mistakes.addIf(
        nodes.names() != null && nodes.selector() != null, "give names or selector, not both.");
    if (nodes.names() != null) {
      var seen = new HashSet<String>();
      nodes
          .names()
          .forEach(
              name ->
                  mistakes
                      .in("names")
                      .addIf(!seen.add(name), name + " is listed twice. List it once."));
      mistakes
          .in("minCount")
          .addIf(
              nodes.minCount() != null && nodes.minCount() > seen.size(),
              "%d is more than the %s named. Lower it, or name more."
                  .formatted(nodes.minCount(), Figures.count(seen.size(), "node")));
    }
    if (nodes.selector() != null) {
      for (LabelSelectorRequirement requirement : nodes.selector().getMatchExpressions()) {
        String operator = String.valueOf(requirement.getOperator());
        Mistakes here = mistakes.in("selector.matchExpressions");
        here.addIf(requirement.getKey() == null, "an expression has no key. Add it.");
        here.addIf(
            !SELECTOR_OPERATORS.contains(operator),
            "\"%s\" is not an operator. Use In, NotIn, Exists or DoesNotExist."
                .formatted(operator));
        here.addIf(
            SELECTOR_OPERATORS.contains(operator)
                && operator.endsWith("In") == requirement.getValues().isEmpty(),
            "In and NotIn need values, and Exists and DoesNotExist take none.");
      }
    }
  }

  static void check(PatternSpec pattern, NodesSpec nodes, Mistakes mistakes) {
    mistakes.addIf(
        (pattern.pairs() != null) != (pattern.type() == PatternSpec.Type.Pairs),
        "type Pairs needs pairs, and no other type takes them.");
    mistakes.addIf(
        pattern.type() != PatternSpec.Type.Incast
            && (pattern.target() != null || pattern.senders() != null),
        "target and senders belong to type Incast. Remove them.");
    mistakes.addIf(
        pattern.type() == PatternSpec.Type.Incast
            && pattern.pairsAtOnce()
                < requireNonNullElse(pattern.senders(), PatternSpec.DEFAULT_SENDERS),
        "an incast has more senders than maxConcurrentPairs allows. Lower senders.");
    checkScope(pattern, nodes, mistakes);
    if (pattern.pairs() != null) {
      checkPairs(pattern.pairs(), mistakes.in("pairs"));
    }
    if (nodes.names() != null) {
      Set<String> names = Set.copyOf(nodes.names());
      pattern
          .namedNodes()
          .forEach(
              node ->
                  mistakes.addIf(
                      !names.contains(node),
                      node + " is not among nodes.names. Add it there, or correct it here."));
    }
  }

  private static void checkScope(PatternSpec pattern, NodesSpec nodes, Mistakes mistakes) {
    boolean fixed =
        pattern.type() == PatternSpec.Type.Pairs || pattern.type() == PatternSpec.Type.Loopback;
    boolean scoped = pattern.scopeOrAny() != Scope.Any;
    mistakes.addIf(
        fixed && (scoped || pattern.seed() != null),
        "type %s leaves no choice of pairs, so scope and seed do nothing. Remove them."
            .formatted(pattern.type()));
    mistakes.addIf(
        scoped && nodes.topologyLabel() == null,
        "scope %s needs groups. Set nodes.topologyLabel.".formatted(pattern.scope()));
    mistakes.addIf(
        pattern.crossesRails()
            && (pattern.type() == PatternSpec.Type.Incast
                || pattern.type() == PatternSpec.Type.Loopback),
        "crossRail works with Ring, Pairs and AllPairs. Remove it.");
  }

  private static void checkPairs(List<PatternSpec.Pair> pairs, Mistakes mistakes) {
    var seen = new HashSet<PatternSpec.Pair>();
    for (PatternSpec.Pair pair : pairs) {
      mistakes.addIf(
          pair.client().equals(pair.server()),
          pair.client() + " is paired with itself. Use type Loopback for that.");
      mistakes.addIf(
          !seen.add(pair),
          "%s → %s is listed twice. List it once.".formatted(pair.client(), pair.server()));
    }
  }
}
