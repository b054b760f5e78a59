package io.rdmabench.crds.spec;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which nodes are paired with which. */
@ValidationRule(
    value = "has(self.pairs) == (self.type == 'Pairs')",
    message = "type Pairs needs pairs, and no other type takes them")
@ValidationRule(
    value = "self.type == 'Incast' || !(has(self.target) || has(self.senders))",
    message = "target and senders belong to type Incast")
@ValidationRule(
    value = "self.type == 'AllToAll' || self.type == 'AllReduce' || !has(self.groupSize)",
    message = "groupSize belongs to types AllToAll and AllReduce")
public record PatternSpec(
    @JsonPropertyDescription(
            "Ring: each node with its two neighbours. AllPairs: each node with every other. Both go"
                + " in both directions. Pairs: the pairs listed. Incast: several nodes at once"
                + " against one, judged on their sum. AllToAll: each node to every other at once."
                + " AllReduce: a ring in which each step waits for the data of the one before."
                + " Loopback: each node with itself, which tests the card but not its cable.")
        @Required
        Type type,
    @JsonPropertyDescription(
            "For type Pairs. Each is measured in the direction given; list it both ways to measure"
                + " both.")
        @Size(min = 1, max = 4096) @Nullable List<Pair> pairs,
    @JsonPropertyDescription(
            "For type Incast, the one node that is the server. Default: each in turn.")
        @Size(min = 1, max = 253) @Nullable String target,
    @JsonPropertyDescription(
            "For type Incast, how many nodes send at once. Default: 8, or all the others if they"
                + " are fewer.")
        @Min(2) @Max(64) @Nullable Integer senders,
    @JsonPropertyDescription(
            "For types AllToAll and AllReduce, the most nodes that work together. More are split"
                + " into groups, which all run at once. Default: 16 for AllToAll, which allows 32;"
                + " all nodes for AllReduce.")
        @Min(2) @Max(4096) @Nullable Integer groupSize,
    @JsonPropertyDescription(
            "WithinGroup keeps pairs inside a group of nodes.topologyLabel, and AcrossGroups forces"
                + " them across the spine. Default: Any.")
        @Nullable Scope scope,
    @JsonPropertyDescription(
            "Pairs each port with every rail of the peer in turn, not only with its own. Default:"
                + " false.")
        @Nullable Boolean crossRail,
    @JsonPropertyDescription(
            "The most pairs of nodes that send at once, for a fabric that is in use. Default: no"
                + " limit.")
        @Min(1) @Max(4096) @Nullable Integer maxConcurrentPairs,
    @JsonPropertyDescription(
            "Shuffles the order of the nodes; the same seed gives the same order. Default: the"
                + " order of nodes.names, else by name.")
        @Min(0) @Max(1e15) @Nullable Long seed) {
  public static final PatternSpec RING = of(Type.Ring);
  public static final PatternSpec LOOPBACK = of(Type.Loopback);
  public static final int DEFAULT_SENDERS = 8;
  public static final int DEFAULT_ALL_TO_ALL_NODES = 16;
  public static final int MAX_ALL_TO_ALL_NODES = 32;

  /** The traffic patterns. */
  public enum Type {
    Ring,
    Pairs,
    AllPairs,
    Incast,
    AllToAll,
    AllReduce,
    Loopback;

    /** Whether a port has one flow at a time, with another node. */
    public boolean isPairwise() {
      return this == Ring || this == Pairs || this == AllPairs;
    }

    /** Whether all its nodes send and receive at once, in one round. */
    public boolean isCollective() {
      return this == AllToAll || this == AllReduce;
    }
  }

  /** Which pairs are allowed, by their nodes' topology groups. */
  public enum Scope {
    Any,
    WithinGroup,
    AcrossGroups
  }

  /** Two nodes, in one direction. */
  public record Pair(
      @JsonPropertyDescription("The node that posts the operations.")
          @Required
          @Size(min = 1, max = 253) String client,
      @JsonPropertyDescription("The node that is the target of the operations.")
          @Required
          @Size(min = 1, max = 253) String server) {
    public Pair reversed() {
      return new Pair(/* client= */ server, /* server= */ client);
    }
  }

  public static PatternSpec of(Type type) {
    return new PatternSpec(type, null, null, null, null, null, null, null, null);
  }

  public static PatternSpec of(List<Pair> pairs) {
    return new PatternSpec(Type.Pairs, pairs, null, null, null, null, null, null, null);
  }

  /** The same traffic between these pairs. */
  public PatternSpec between(List<Pair> others) {
    return new PatternSpec(
        Type.Pairs, others, null, null, null, null, crossRail, maxConcurrentPairs, null);
  }

  /** The same traffic in a ring, in the order of the nodes. */
  public PatternSpec inRing() {
    return new PatternSpec(
        Type.Ring, null, null, null, null, scope, crossRail, maxConcurrentPairs, null);
  }

  public Scope scopeOrAny() {
    return requireNonNullElse(scope, Scope.Any);
  }

  public boolean crossesRails() {
    return Boolean.TRUE.equals(crossRail);
  }

  public int concurrentPairLimit() {
    return requireNonNullElse(maxConcurrentPairs, Integer.MAX_VALUE);
  }

  /** Into how many groups a collective splits so many nodes. */
  public int groupsOf(int nodes) {
    // No node is left to itself.
    return Math.max(1, Math.min(Math.ceilDiv(nodes, maxGroupSize()), nodes / 2));
  }

  public int maxGroupSize() {
    return requireNonNullElse(
        groupSize, type == Type.AllToAll ? DEFAULT_ALL_TO_ALL_NODES : Integer.MAX_VALUE);
  }

  /** The size of the largest of those groups. */
  public int largestGroupOf(int nodes) {
    return Math.ceilDiv(nodes, groupsOf(nodes));
  }

  /** The nodes that this pattern names. */
  public Stream<String> namedNodes() {
    return Stream.concat(
        requireNonNullElse(pairs, List.<Pair>of()).stream()
            .flatMap(pair -> Stream.of(pair.client(), pair.server())),
        Stream.ofNullable(target));
  }
}
