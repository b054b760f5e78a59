package io.rdmabench.model.protocol;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.rdmabench.model.finding.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a run has decided so far. With it and the runners' states, a driver can go on after a
 * restart.
 *
 * @param participants the nodes whose runners were ready when the first round started
 * @param exclusions the nodes that have been excluded from the run
 * @param plannedOutcomes how many measurements the plan calls for, once the participants are known
 * @param round the current round; absent while the runners start
 * @param stop set once the runners have been told to stop and store their results
 */
public record RunCheckpoint(
    Instant startedAt,
    Instant deadline,
    Selection selection,
    @JsonProperty("roster") List<String> participants,
    @JsonProperty("dropouts") List<ExcludedNode> exclusions,
    long plannedOutcomes,
    @Nullable Round round,
    @Nullable Stop stop) {
  /** Why a run ends before its last round. */
  public enum Stop {
    Cancelled,
    TimedOut
  }

  public static RunCheckpoint start(Instant now, Duration timeout, Selection selection) {
    return new RunCheckpoint(
        now, now.plus(timeout), selection, List.of(), List.of(), 0, null, null);
  }

  public Set<String> excludedNodes() {
    return exclusions.stream().map(ExcludedNode::node).collect(toSet());
  }

  /** The nodes that were excluded because someone's job started on them. */
  public Set<String> busyNodes() {
    return excludedAs(ExcludedNode.Kind.Busy);
  }

  /** Whether busy nodes were left out, whose jobs share the spine with this run. */
  public boolean runsBesideJobs() {
    return !busyNodes().isEmpty()
        || selection.findings().stream().anyMatch(each -> Reason.of(each) == Reason.NodeBusy);
  }

  public Set<String> excludedAs(ExcludedNode.Kind kind) {
    return exclusions.stream()
        .filter(excluded -> excluded.kind() == kind)
        .map(ExcludedNode::node)
        .collect(toSet());
  }

  /** These nodes, without those that have been excluded. */
  public List<String> withoutExcluded(List<String> nodes) {
    return nodes.stream().filter(not(excludedNodes()::contains)).toList();
  }

  /** From the start of the run to that of its current round. */
  public Duration timeUntilRound() {
    return round == null ? Duration.ZERO : Duration.between(startedAt, round.header().startedAt());
  }

  public int nextRoundNumber() {
    return round == null ? 1 : round.number() + 1;
  }

  public RunCheckpoint with(Selection newer) {
    return new RunCheckpoint(
        startedAt, deadline, newer, participants, exclusions, plannedOutcomes, round, stop);
  }

  public RunCheckpoint withDeadline(Instant newer) {
    return new RunCheckpoint(
        startedAt, newer, selection, participants, exclusions, plannedOutcomes, round, stop);
  }

  public RunCheckpoint withParticipants(List<String> participants, long plannedOutcomes) {
    return new RunCheckpoint(
        startedAt, deadline, selection, participants, exclusions, plannedOutcomes, round, stop);
  }

  public RunCheckpoint excluding(List<ExcludedNode> more) {
    List<ExcludedNode> all = Stream.concat(exclusions.stream(), more.stream()).toList();
    return new RunCheckpoint(
        startedAt, deadline, selection, participants, all, plannedOutcomes, round, stop);
  }

  public RunCheckpoint with(Round round) {
    return new RunCheckpoint(
        startedAt, deadline, selection, participants, exclusions, plannedOutcomes, round, stop);
  }

  public RunCheckpoint stopped(Stop stop) {
    return new RunCheckpoint(
        startedAt, deadline, selection, participants, exclusions, plannedOutcomes, round, stop);
  }
}
