package io.rdmabench.model.workload;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a retest changed, compared with the planned measurement of its workload.
 *
 * @param pairsAtOnce how many pairs ran in its round; 1 if it ran alone. An incast counts as one,
 *     as do the ports of a shared link.
 * @param bothWays whether the server sent too, which in the test it does not
 * @param repeatsRound the round whose pairs it runs again
 * @param flowLabel that of the first queue pair, in place of the pair's usual one
 * @param mtuBytes in place of the path's
 * @param numaNodes by node, where its threads and buffers were put
 * @param resize the message size and the count of queue pairs, if it changed those
 * @param ofCollective whether its test is an all-to-all or an all-reduce, whose figures no retest
 *     replaces
 */
public record Experiment(
    Kind kind,
    int pairsAtOnce,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean bothWays,
    @Nullable Integer repeatsRound,
    @Nullable Integer flowLabel,
    @Nullable Integer mtuBytes,
    @Nullable Map<String, Integer> numaNodes,
    @Nullable Resize resize,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean ofCollective) {

  /** A search for routes tries so many flow labels after its own. */
  public static final int OTHER_LABELS_TRACED = 63;

  /** The one thing that is changed. The names are stored. */
  public enum Kind {
    /** A port with a peer that the pattern gave it, and with fewer pairs beside it or none. */
    Alone,
    /** A port with another peer, and with fewer pairs beside it or none. */
    OtherPeer,
    /** A slow flow between two good ports, with fewer pairs beside it or none. */
    SamePath,
    /** One of many readings of a port that was low once. */
    Watch,
    /** All pairs of an earlier round again, on the same paths. */
    Repeat,
    /** Some pairs of an earlier round, all between two nodes, with nothing else running. */
    TwoNodes,
    /** The ports of a node that share a cable or a PCIe link, all at once. */
    SharedLink,
    /** Every node sends and receives at once. */
    SpineLoad,
    /** All queue pairs have one flow label, and so take one path. */
    OnePath,
    SmallerPackets,
    MoreQueuePairs,
    OtherNumaNode,
    /**
     * A flow on one path, chosen to cross a suspect link or to avoid it. Both ends trace their
     * routes.
     */
    Traced,
    /** The same on RoCE, where the ends also look for the routes of the next flow labels. */
    RouteSearch,
    /** A latency test while another test runs. */
    UnderLoad,
    /** That other test. */
    Load;

    public boolean isTraced() {
      return this == Traced || this == RouteSearch;
    }

    /** Whether several ports of one node run at once, as in a planned round. */
    private boolean usesWholeNodes() {
      return this == Repeat
          || this == TwoNodes
          || this == SharedLink
          || this == SpineLoad
          || this == UnderLoad
          || this == Load;
    }
  }

  /** From the test's own workload to the one that was measured. */
  public record Resize(long fromBytes, int fromQueuePairs, long toBytes, int toQueuePairs) {}

  /** Whether no other port of its nodes runs. That is not so in a planned round, which has none. */
  public static boolean isQuiet(@Nullable Experiment experiment) {
    return experiment != null && !experiment.kind.usesWholeNodes();
  }

  /** Whether the flows of a collective or of an incast all run, as in its planned round. */
  public static boolean runsAsPlanned(@Nullable Experiment experiment) {
    return experiment == null || experiment.kind == Kind.Repeat || experiment.kind == Kind.Load;
  }

  public static Experiment of(Kind kind) {
    return new Experiment(kind, 1, false, null, null, null, null, null, false);
  }

  public Experiment among(int pairs) {
    return new Experiment(
        kind, pairs, bothWays, repeatsRound, flowLabel, mtuBytes, numaNodes, resize, ofCollective);
  }

  public Experiment inBothWays(boolean both) {
    return new Experiment(
        kind,
        pairsAtOnce,
        both,
        repeatsRound,
        flowLabel,
        mtuBytes,
        numaNodes,
        resize,
        ofCollective);
  }

  public Experiment repeating(int round) {
    return new Experiment(
        kind, pairsAtOnce, bothWays, round, flowLabel, mtuBytes, numaNodes, resize, ofCollective);
  }

  public Experiment withFlowLabel(@Nullable Integer label) {
    return new Experiment(
        kind,
        pairsAtOnce,
        bothWays,
        repeatsRound,
        label,
        mtuBytes,
        numaNodes,
        resize,
        ofCollective);
  }

  public Experiment withMtu(int bytes) {
    return new Experiment(
        kind,
        pairsAtOnce,
        bothWays,
        repeatsRound,
        flowLabel,
        bytes,
        numaNodes,
        resize,
        ofCollective);
  }

  public Experiment onNumaNodes(Map<String, Integer> where) {
    return new Experiment(
        kind,
        pairsAtOnce,
        bothWays,
        repeatsRound,
        flowLabel,
        mtuBytes,
        where,
        resize,
        ofCollective);
  }

  public Experiment resizing(@Nullable Resize how) {
    return new Experiment(
        kind,
        pairsAtOnce,
        bothWays,
        repeatsRound,
        flowLabel,
        mtuBytes,
        numaNodes,
        how,
        ofCollective);
  }

  public Experiment inCollective(boolean collective) {
    return new Experiment(
        kind,
        pairsAtOnce,
        bothWays,
        repeatsRound,
        flowLabel,
        mtuBytes,
        numaNodes,
        resize,
        collective);
  }

  public int otherLabelsTraced() {
    return kind == Kind.RouteSearch ? OTHER_LABELS_TRACED : 0;
  }

  /** Whether its figure can stand for the pair in the test's own workload. */
  public boolean keepsSettings() {
    return resize == null
        && !bothWays
        && switch (kind) {
          case Alone, OtherPeer, SamePath, Watch, Repeat, TwoNodes, SharedLink -> true;
          case SpineLoad,
              OnePath,
              SmallerPackets,
              MoreQueuePairs,
              OtherNumaNode,
              Traced,
              RouteSearch,
              UnderLoad,
              Load ->
              false;
        };
  }

  public Workload applyTo(Workload planned) {
    if (resize != null) {
      return new Workload(
          planned.test(),
          resize.toBytes(),
          resize.toQueuePairs(),
          planned.settings().enlarged(planned.settings().bidirectional()));
    }
    return !bothWays
        ? planned
        : new Workload(
            planned.test(),
            planned.messageSizeBytes(),
            planned.queuePairs(),
            planned.settings().enlarged(true));
  }

  public PathAttributes applyTo(PathAttributes planned) {
    return new PathAttributes(
        requireNonNullElse(mtuBytes, planned.mtuBytes()),
        planned.dscp(),
        planned.serviceLevel(),
        planned.partitionKey(),
        flowLabel == null ? planned.flowLabel() : flowLabel,
        kind == Kind.OnePath || kind.isTraced());
  }

  /** Such as {@code flow label 4711 only, alone}. */
  public String describe() {
    String flows =
        pairsAtOnce == 1 ? "alone" : "beside " + Figures.count(pairsAtOnce - 1, "other pair");
    String change =
        switch (kind) {
          case Alone, SamePath ->
              flowLabel == null ? "the same pair" : "flow labels from " + flowLabel;
          case OtherPeer -> "another peer";
          case Watch -> "one of many readings";
          case Repeat -> "round %d again".formatted(repeatsRound);
          case TwoNodes -> "two nodes of round %d".formatted(repeatsRound);
          case SharedLink -> "with the ports that share its link";
          case SpineLoad -> "all nodes both ways";
          case UnderLoad -> "under load";
          case Load -> "as the load of a latency test";
          case OnePath -> "flow label %d only".formatted(flowLabel);
          case Traced, RouteSearch ->
              flowLabel == null
                  ? "a traced route"
                  : "flow label %d only, traced".formatted(flowLabel);
          case SmallerPackets -> "an MTU of " + mtuBytes;
          case MoreQueuePairs -> Figures.count(requireNonNull(resize).toQueuePairs(), "queue pair");
          case OtherNumaNode ->
              requireNonNull(numaNodes).entrySet().stream()
                  .map(moved -> moved.getKey() + " on NUMA node " + moved.getValue())
                  .collect(joining(" and "));
        };
    String size =
        resize == null || kind == Kind.MoreQueuePairs
            ? ""
            : "%s on %s, "
                .formatted(
                    Sizes.format(resize.toBytes()),
                    Figures.count(resize.toQueuePairs(), "queue pair"));
    return size + change + ", " + flows;
  }
}
