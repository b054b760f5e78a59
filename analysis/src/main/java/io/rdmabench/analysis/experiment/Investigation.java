package io.rdmabench.analysis.experiment;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.ceiling.HostLimit;
import io.rdmabench.analysis.experiment.Examination.Explanation;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.results.OutcomeReader;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.analysis.results.WorkloadCriteria;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.FlowGroup;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a run's readings prove so far, and the experiments that are due next. It keeps nothing
 * between passes: all follows from the stored outcomes.
 *
 * <p>Ports come first, then the paths between cleared ports, then what flows share, and last the
 * readings that were low only once. Each inquiry takes the low readings that the earlier ones left.
 *
 * <p>RDMA and TCP are examined apart, and in that order. A port's IP settings can slow TCP alone,
 * so a fault in one explains no reading of the other.
 */
public final class Investigation {
  /** The rounds that remain of a pass are stored in the checkpoint, which has to stay small. */
  private static final int MAX_PAIRS_PER_PASS = 16_384;

  private final List<Examination> exams = new ArrayList<>();
  private final List<Fault> faults = new ArrayList<>();
  private final List<Trial> trials = new ArrayList<>();
  private final List<List<FlowGroup>> wholeRounds = new ArrayList<>();
  private final List<Bottleneck> bottlenecks = new ArrayList<>();
  private final Peers peers;
  private final PortInquiry rdmaPorts;
  private final PortInquiry tcpPorts;
  private final int maxPairsAtOnce;
  private final int seed;

  /**
   * Something that ports share, which holds them back when they run together.
   *
   * @param limit present if the hosts show what it is
   * @param isInHosts whether two nodes are held back with nothing else running
   * @param together the readings of one round in which it showed
   * @param alone a reading of one of those ports with less beside it, if there is one
   * @param ports all that it was seen to hold back
   */
  public record Bottleneck(
      Examination examination,
      @Nullable HostLimit limit,
      boolean isInHosts,
      List<Reading> together,
      @Nullable Reading alone,
      Set<PortId> ports) {}

  /** The one reading with other settings that let some ends reach their ceiling. */
  public record Cure(Examination examination, Reading reading, Set<PortId> ports) {}

  public Investigation(Plan plan, Fabric fabric, OutcomeReader outcomes, RunCheckpoint checkpoint) {
    maxPairsAtOnce =
        plan.tests().stream()
            .mapToInt(test -> test.pattern().concurrentPairLimit())
            .min()
            .orElse(1);
    seed = checkpoint.nextRoundNumber();
    boolean besideJobs = checkpoint.runsBesideJobs();
    peers = new Peers(fabric, checkpoint.excludedNodes());
    var all = new ArrayList<Examination>();
    for (ResultSeries series :
        outcomes.table().series().stream().sorted(ResultTable.HEADLINE_FIRST).toList()) {
      Stream.concat(
              outcomes.fillingLinkFor(series.workload()).stream(),
              Stream.of(outcomes.criteriaOf(series.workload())))
          .forEach(criteria -> all.add(new Examination(series, criteria, outcomes, peers, true)));
    }
    rdmaPorts =
        inquire(all.stream().filter(Examination::isRdma).toList(), outcomes, fabric, besideJobs);
    tcpPorts =
        inquire(
            all.stream().filter(not(Examination::isRdma)).toList(), outcomes, fabric, besideJobs);
  }

  private PortInquiry inquire(
      List<Examination> given, OutcomeReader outcomes, Fabric fabric, boolean besideJobs) {
    var first = new PortInquiry(given, peers, besideJobs);
    // Where all miss the threshold, a port may still be slower than the rest.
    var own = new ArrayList<Examination>();
    for (Examination exam : given) {
      Optional<Fault> slowFabric = first.slowFabricIn(exam);
      slowFabric.ifPresent(faults::add);
      own.add(
          slowFabric.isEmpty()
              ? exam
              : new Examination(exam.series(), exam.criteria(), outcomes, peers, false));
    }
    PortInquiry ports = own.equals(given) ? first : new PortInquiry(own, peers, besideJobs);
    ports.explainLows();
    faults.addAll(ports.faults);
    exams.addAll(own);
    inquireBetweenPorts(own, ports, fabric, besideJobs);
    return ports;
  }

  private void inquireBetweenPorts(
      List<Examination> exams, PortInquiry ports, Fabric fabric, boolean besideJobs) {
    var links = new SharedLinkInquiry(exams, peers, ports::isAtFault);

    faults.addAll(links.faults);
    Predicate<End> isAtFault = end -> ports.isAtFault(end) || links.isAtFault(end);
    var slowFlows = new SlowFlowsByRound(exams, isAtFault);
    var choice = new LeadChoice();
    exams.forEach(exam -> choice.add(exam, slowFlows, !besideJobs, isAtFault));
    var paths = new PathInquiry(exams, peers, choice.leads(fabric.ports().size()), besideJobs);

    faults.addAll(paths.faults);
    var sharing = new SharingInquiry(exams, peers, slowFlows);
    var places = new BottleneckInquiry(exams, sharing.shared(), peers);

    bottlenecks.addAll(places.bottlenecks);
    var watch = new WatchInquiry(exams, peers);
    Set<PortId> unsteady =
        watch.faults.stream()
            .filter(each -> each.scope() == Fault.Scope.INTERMITTENT_PORT)
            .map(Fault::port)
            .collect(toSet());
    // A port that comes and goes makes any of its paths look slow.
    faults.removeIf(
        each ->
            each.scope() == Fault.Scope.PATH
                && !each.typical().failed()
                && (unsteady.contains(each.typical().pair().client())
                    || unsteady.contains(each.typical().pair().server())));
    faults.addAll(watch.faults);
    if (trials.isEmpty() && wholeRounds.isEmpty()) {
      chooseExperiments(ports, links, paths, sharing, watch, places);
    }
  }

  /** Each step waits for those before it, which may yet explain its readings. */
  private void chooseExperiments(
      PortInquiry ports,
      SharedLinkInquiry links,
      PathInquiry paths,
      SharingInquiry sharing,
      WatchInquiry watch,
      BottleneckInquiry places) {
    if (!ports.trials.isEmpty() || !links.trials.isEmpty()) {
      Stream.concat(ports.trials.stream(), links.trials.stream()).distinct().forEach(trials::add);
    } else if (!paths.trials.isEmpty() || !sharing.rounds.isEmpty()) {
      paths.trials.stream().distinct().forEach(trials::add);
      wholeRounds.addAll(sharing.rounds);
    } else {
      trials.addAll(watch.trials);
      wholeRounds.addAll(places.rounds);
    }
  }

  /** The rounds of the next pass. Empty if there is nothing more to find out. */
  public List<List<FlowGroup>> nextRounds() {
    var rounds = new ArrayList<List<FlowGroup>>();
    int pairs = 0;
    for (List<FlowGroup> round :
        Stream.concat(Trial.pack(trials, maxPairsAtOnce, seed).stream(), wholeRounds.stream())
            .toList()) {
      pairs += round.size();
      if (rounds.isEmpty() || pairs <= MAX_PAIRS_PER_PASS) {
        rounds.add(round);
      }
    }
    return rounds;
  }

  /**
   * RDMA's before TCP's, and then the most telling workload first. One that stands in to fill the
   * link precedes its own.
   */
  public List<Examination> examinations() {
    return exams;
  }

  public Examination examinationOf(WorkloadCriteria criteria) {
    return exams.stream()
        .filter(exam -> exam.criteria().position() == criteria.position())
        .toList()
        .getLast();
  }

  public List<Fault> faults() {
    return faults;
  }

  /** One low reading has two ends, and so points at neither. */
  public Stream<PortId> suspectPorts() {
    return Stream.concat(
        faults.stream()
            .filter(
                fault ->
                    EnumSet.of(
                            Fault.Scope.PORT,
                            Fault.Scope.INTERMITTENT_PORT,
                            Fault.Scope.SHARED_LINK)
                        .contains(fault.scope()))
            .map(Fault::port),
        exams.stream()
            .flatMap(
                exam ->
                    exam.uncleared().keySet().stream()
                        .filter(
                            end ->
                                exam.lowsAt(end).stream()
                                        .filter(exam::counts)
                                        .map(low -> end.peerIn(low.pair()))
                                        .filter(exam::isGood)
                                        .distinct()
                                        .count()
                                    > 1))
            .map(End::port));
  }

  public boolean canMeasure(PortPair pair) {
    return peers.isLive(pair);
  }

  /**
   * The pairs that keep one port of this pair in its role, with each sound peer that is as fast.
   */
  public Stream<PortPair> otherPairsOf(Examination exam, PortPair planned, PortId kept) {
    boolean isClient = planned.client().equals(kept);
    return peers
        .of(kept, exam.criteria().test().pattern())
        .map(peer -> isClient ? new PortPair(kept, peer) : new PortPair(peer, kept))
        .filter(each -> !each.equals(planned) && exam.reachesCeilingOf(each, planned))
        .filter(other -> exam.isGood(exam.endsOf(other).get(isClient ? 1 : 0)));
  }

  /** Those in the directions in which the port is not cleared. */
  public Stream<Reading> experimentsAgainst(Examination exam, PortId port) {
    return Stream.of(End.DataFlow.values())
        .map(flow -> new End(port, flow))
        .filter(exam.uncleared()::containsKey)
        .flatMap(end -> exam.experimentsAt(end).stream());
  }

  /** Whether RDMA has shown that the port can fill its link in both directions. */
  public boolean fillsLinkOverRdma(PortId port) {
    return Stream.of(End.DataFlow.OUT, End.DataFlow.IN)
        .allMatch(
            flow ->
                !rdmaPorts.isAtFault(new End(port, flow))
                    && exams.stream()
                        .filter(exam -> exam.criteria().canFillLink())
                        .anyMatch(
                            exam ->
                                exam.isGood(new End(port, flow))
                                    || exam.isGood(new End(port, End.DataFlow.EITHER))));
  }

  public List<Bottleneck> bottlenecks() {
    return bottlenecks;
  }

  /** Whether a low reading is of a port that comes and goes, or that slowed down in the run. */
  public boolean outweighsGoodReadings(Examination exam, Reading low) {
    Explanation explanation = exam.explanationOf(low);
    return explanation == Explanation.INTERMITTENT
        || (explanation == Explanation.FAULT
            && exam.endsOf(low.pair()).stream()
                .flatMap(end -> exam.lastGoodOfDegraded(end).stream())
                .anyMatch(good -> good.round() < low.round()));
  }

  /** Whether a reading crosses a slow port that has not reached its ceiling in that workload. */
  public boolean crossesSlowPort(Examination exam, PortPair pair) {
    return exam.endsOf(pair).stream()
        // Settings that cannot fill the link show nothing until the port is tried on others.
        .filter(end -> exam.criteria().resize() == null || !exam.experimentsAt(end).isEmpty())
        .anyMatch(
            end ->
                exam.uncleared().containsKey(end)
                    && (exam.isRdma() ? rdmaPorts : tcpPorts).isAtFault(end));
  }

  /**
   * The ports that have neither shown what they can do nor been proved slow, each with its test.
   */
  public Map<PortId, String> unsettledPorts() {
    return Stream.concat(rdmaPorts.unsettled(), tcpPorts.unsettled())
        .collect(
            toMap(
                each -> each.end.port(),
                each -> each.exam().criteria().workload().test(),
                (one, _) -> one,
                LinkedHashMap::new));
  }

  /** One for each kind of experiment in each workload. */
  public List<Cure> cures() {
    var cures = new LinkedHashMap<List<Object>, Cure>();
    for (Examination exam : exams) {
      exam.cures()
          .forEach(
              (end, reading) -> {
                // A path that works, where others do not, is reported with those.
                if (!reading.is(Experiment.Kind.OnePath) || exam.fallsShort(reading)) {
                  cures
                      .computeIfAbsent(
                          List.of(exam, requireNonNull(reading.experiment()).kind()),
                          _ -> new Cure(exam, reading, new LinkedHashSet<>()))
                      .ports()
                      .add(end.port());
                }
              });
    }
    return List.copyOf(cures.values());
  }
}
