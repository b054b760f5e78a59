package io.rdmabench.analysis.links;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.results.Reading;
import io.rdmabench.analysis.switches.SwitchLink;
import io.rdmabench.analysis.switches.TracedRoutes;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.topology.LinkRate;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells InfiniBand links apart that every flow crosses together, as those between two leaves, by
 * what their switches say of them.
 */
record LinkClues(LinkLoads loads, Reading slow, List<SwitchLink> suspects) {
  private static final double MIN_SHARE_OF_RATE = 0.8;
  private static final long MIN_ERRORS = 10;
  private static final String WAIT = "port_xmit_wait";

  /** A port that holds a flow back for a whole test counts a thousand times as many. */
  private static final long MIN_WAIT_TICKS = 100_000;

  private static final int MIN_WAIT_RATIO = 20;

  /** A sentence that says why it is this link. */
  record Clue(SwitchLink link, String evidence) {}

  /** Empty unless all clues point to one cable. */
  Optional<Clue> best() {
    List<Clue> clues =
        Stream.of(
                suspects.stream().flatMap(this::rateOf),
                crossings().flatMap(LinkClues::errorsOf),
                crossings().flatMap(LinkClues::waitsOf))
            .flatMap(identity())
            .toList();
    return clues.stream().map(clue -> clue.link().cable()).distinct().count() == 1
        ? clues.stream().findFirst()
        : Optional.empty();
  }

  /** The waits show only a link at the start of a route, and on the way back another is there. */
  boolean wantsWayBack() {
    return suspects.stream().map(SwitchLink::cable).distinct().count() > 1
        && crossings().anyMatch(each -> waitTicks(each.sender()).isPresent())
        && loads.traced().stream()
            .noneMatch(each -> loads.crossedBy(each).contains(suspects.getFirst().reversed()));
  }

  private Stream<TracedRoutes.Crossing> crossings() {
    Set<SwitchLink> cables = suspects.stream().map(SwitchLink::cable).collect(toSet());
    return loads.traced().stream()
        .filter(each -> loads.isAsSlow(each, slow))
        .flatMap(
            each ->
                loads.flowsOf(SinglePath.of(each)).stream()
                    .flatMap(flow -> loads.routes.crossingsOf(flow.from(), each.round()).stream()))
        .filter(each -> cables.contains(each.link().cable()));
  }

  private Stream<Clue> rateOf(SwitchLink link) {
    LinkRate rate = link.rate();
    double gbps =
        loads.exam.valueOf(slow) / loads.exam.criteria().workload().settings().summedDirections();
    return rate == null || gbps < MIN_SHARE_OF_RATE * rate.dataGbps()
        ? Stream.empty()
        : Stream.of(
            new Clue(link, "It has trained at %s, which carries no more.".formatted(rate.label())));
  }

  private static Stream<Clue> errorsOf(TracedRoutes.Crossing crossing) {
    return Optional.ofNullable(crossing.receiver()).stream()
        .flatMap(rise -> rise.of(Counter.Kind.BadCable).entrySet().stream())
        .filter(errors -> errors.getValue() >= MIN_ERRORS)
        .map(
            errors ->
                new Clue(
                    crossing.link(),
                    "Under that flow, %s of %s rose by %d."
                        .formatted(
                            errors.getKey(), crossing.link().to().label(), errors.getValue())));
  }

  /**
   * No packet is dropped, so each port before the slowest link waits for credits. Its own need not.
   */
  private static Stream<Clue> waitsOf(TracedRoutes.Crossing crossing) {
    long before = waitTicks(crossing.before()).orElse(0L);
    return waitTicks(crossing.sender()).stream()
        .filter(own -> before >= MIN_WAIT_TICKS && own < before / MIN_WAIT_RATIO)
        .map(
            own ->
                new Clue(
                    crossing.link(),
                    "The port before it waited for credits and %s did not: %s rose by %d and by %d."
                        .formatted(crossing.link().from().label(), WAIT, before, own)));
  }

  private static Optional<Long> waitTicks(@Nullable Counters rise) {
    return Optional.ofNullable(rise)
        .filter(each -> !each.unknown().containsKey(WAIT))
        .map(each -> each.events().getOrDefault(WAIT, 0L));
  }
}
