package io.rdmabench.analysis.burnin;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.experiment.Examination;
import io.rdmabench.analysis.experiment.Fault;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.timeline.Timeline;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Writes the findings about the failed and the slow passes of one workload, and grades their rows.
 * What a link flap or a proved fault explains gets no finding of its own.
 */
final class PassFindings {
  /** More pairs than this are reported together. */
  private static final int MAX_PAIRS = 8;

  private static final int MIN_CORRUPTIONS_OF_PORT = 3;

  final List<Finding> findings = new ArrayList<>();

  private final Examination exam;
  private final ResultSeries series;

  private final TimelineWords words;
  private final SlowPasses slow;
  private final Culprits culprits;
  private final List<Fault> faults;
  private final Set<PortId> flapped;
  private final Subject inTest;

  PassFindings(
      Examination exam,
      Timeline timeline,
      SlowPasses slow,
      List<Fault> faults,
      Set<PortId> flapped) {
    this.exam = exam;

    this.slow = slow;
    this.faults = faults;
    this.flapped = flapped;
    series = exam.series();
    words = new TimelineWords(timeline, series);
    inTest = Subject.RUN.inTest(series.workload().test());
    List<BadReading> failures =
        timeline.pairs().stream()
            .flatMap(pair -> pair.failedRounds().mapToObj(round -> BadReading.failed(pair, round)))
            .toList();
    culprits =
        new Culprits(
            timeline,
            Stream.of(failures, slow.lows, slow.disturbed, slow.paused).flatMap(List::stream));
    addFailures(failures);
    addLows();
    addUnsettled();
  }

  private void addFailures(List<BadReading> all) {
    // A pair that was never measured has its failure in its row, for the experiments.
    List<BadReading> failures = all.stream().filter(bad -> rowOf(bad).hasPlannedValue()).toList();
    byPair(failures)
        .forEach(own -> grade(own.getFirst(), problemOf(own.getFirst()).round(), Grade.Failed));
    Predicate<BadReading> isExplained = explainedBy(fault -> fault.typical().failed(), all);
    for (boolean corrupt : List.of(true, false)) {
      List<BadReading> open =
          failures.stream()
              .filter(bad -> (problemOf(bad).cause() == Problem.Cause.PayloadCorrupt) == corrupt)
              .filter(bad -> corrupt || !isExplained.test(bad))
              .toList();
      var ports =
          culprits.among(open, corrupt, own -> !corrupt || own.size() >= MIN_CORRUPTIONS_OF_PORT);
      ports.forEach(
          (port, own) ->
              addFailure(
                  Subject.port(port).inTest(series.workload().test()),
                  "%s failed with %s that worked with others,"
                      .formatted(port.label(), peersOf(port, own)),
                  own));
      forEachPart(
          apartFrom(ports.keySet(), open),
          (subject, own) -> addFailure(subject, nameOf(own) + " failed", own));
    }
  }

  private void addFailure(Subject subject, String what, List<BadReading> own) {
    Problem problem =
        own.stream()
            .map(PassFindings::problemOf)
            .min(Comparator.comparingInt(Problem::round))
            .orElseThrow();
    String message =
        "%s %s. %s on %s: %s%s"
            .formatted(
                what,
                words.when(own),
                problem.workloadLabel(),
                problem.pairLabel(),
                problem.message(),
                endsOf(subject, own));
    Reason reason =
        isTcp() && problem.cause() != Problem.Cause.PayloadCorrupt
            ? Reason.TcpUnreachable
            : problem.reason();
    findings.add(reason.about(subject, message, problem.remedy()));
  }

  private void addLows() {
    boolean isPinned = exam.criteria().workload().settings().choosesPaths();
    Predicate<BadReading> isExplained = explainedBy(_ -> true, slow.lows);
    List<BadReading> open = slow.lows.stream().filter(not(isExplained)).toList();
    var ports =
        culprits.among(
            open, false, own -> slow.areDecisive(own) && (isPinned || slow.areMany(own)));
    ports.forEach(this::addSlowPort);
    var graded =
        new ArrayList<BadReading>(decisiveByPair(slow.lows.stream().filter(isExplained).toList()));
    ports.values().forEach(graded::addAll);
    List<BadReading> rest = apartFrom(ports.keySet(), open);
    List<BadReading> decisive = decisiveByPair(rest);
    if (isPinned) {
      graded.addAll(decisive);
      forEachPart(
          decisive,
          (subject, own) ->
              findings.add(
                  Reason.SlowPasses.about(
                      subject,
                      "%s slowed down %s. %s%s"
                          .formatted(
                              nameOf(own),
                              words.when(own),
                              words.worst(own),
                              endsOf(subject, own)))));
    } else {
      addOpen(
          decisive,
          Grade.Unconfirmed,
          Reason.NotRetested,
          "Each pass may take other paths, so flows may only have collided.",
          "Run it on RC with connection Direct, whose paths are the same in each pass.");
    }
    gradeWorst(graded, Grade.Slow);
    List<BadReading> doubtful =
        byPair(rest).filter(slow::areDoubtful).flatMap(List::stream).toList();
    addOpen(
        doubtful,
        Grade.Unconfirmed,
        Reason.NotRetested,
        "These settings do not fill the link, so the hosts' CPUs may be the cause.",
        "Look at the load and the clocks of those CPUs at that time. Repeat it with writes of 1Mi"
            + " on 4 queue pairs, without verifyEveryMessage.");
    Set<PortPair> reported =
        Stream.of(decisive, doubtful).flatMap(List::stream).map(BadReading::pair).collect(toSet());
    boolean hasDips = addDips(apartFrom(ports.keySet(), slow.dips), reported);
    if (reported.isEmpty() && !hasDips && !rest.isEmpty()) {
      findings.add(
          Reason.LowOnce.about(
              inTest,
              "%s of the burn-in %s low, too seldom to tell from chance. %s"
                  .formatted(
                      Figures.count(rest.size(), "reading"),
                      rest.size() == 1 ? "was" : "were",
                      words.worst(rest))));
    }
  }

  /** Counters are read once for each measurement, and cannot show what one minute of it met. */
  private boolean addDips(List<BadReading> dips, Set<PortPair> reported) {
    List<BadReading> open =
        dips.stream()
            .filter(slow::isOnHardware)
            .filter(not(explainedBy(_ -> true, dips)))
            .filter(dip -> !reported.contains(dip.pair()))
            .toList();
    addOpen(
        open,
        Grade.Unconfirmed,
        Reason.NotRetested,
        "It was only for a minute or a few, so other traffic or the hosts may be the cause.",
        "Find out what else ran in that pass. A shorter burn-in has shorter passes, and can name a"
            + " port.");
    return !open.isEmpty();
  }

  private void addSlowPort(Endpoint port, List<BadReading> own) {
    String message =
        "%s slowed down with %s that did well with others, %s. %s%s"
            .formatted(
                port.label(),
                peersOf(port, own),
                words.when(own),
                words.worst(own),
                words.temperature(port, own));
    findings.add(
        (isTcp() ? Reason.SlowTcp : Reason.SlowedDown)
            .about(Subject.port(port).inTest(series.workload().test()), message));
  }

  private void addUnsettled() {
    addOpen(
        decisiveByPair(slow.disturbed),
        Grade.Disturbed,
        Reason.LowBesideForeignTraffic,
        "Traffic that was not ours may be the cause.",
        Reason.LowBesideForeignTraffic.remedy());
    addOpen(
        byPair(slow.paused).filter(slow::areMany).flatMap(List::stream).toList(),
        Grade.Unconfirmed,
        Reason.NotRetested,
        "Our own threads stood still for long enough to explain it.",
        Reason.RunnerPaused.remedy());
  }

  private void addOpen(
      List<BadReading> lows, Grade grade, Reason reason, String why, String remedy) {
    gradeWorst(lows, grade);
    forEachPart(
        lows,
        (subject, own) ->
            findings.add(
                reason.about(
                    subject,
                    "%s read low %s, which neither passes nor fails. %s %s"
                        .formatted(nameOf(own), words.when(own), why, words.worst(own)),
                    remedy)));
  }

  /** Whether a reading crosses a port that flapped, or a part that has one of these faults. */
  private Predicate<BadReading> explainedBy(Predicate<Fault> which, List<BadReading> among) {
    Set<PortId> ports = new HashSet<>(flapped);
    Set<PortPair> pairs = new HashSet<>();
    for (Fault fault : faults.stream().filter(which).toList()) {
      switch (fault.scope()) {
        case PORT, INTERMITTENT_PORT, SHARED_LINK -> ports.add(fault.port());
        case PATH, PAIR, INTERMITTENT_PAIR -> {
          pairs.add(fault.typical().pair());
          pairs.add(fault.typical().pair().reversed());
        }
        case GROUP, RAIL, FABRIC -> {}
      }
    }
    Predicate<BadReading> crosses =
        bad ->
            ports.contains(bad.pair().client())
                || ports.contains(bad.pair().server())
                || pairs.contains(bad.pair());
    if (!exam.criteria().workload().settings().allReduce()) {
      return crosses;
    }
    // The whole ring of an all-reduce waits for one link, but only while that is bad.
    Function<BadReading, List<Object>> ringAndRound =
        bad -> List.of(bad.pair().client().rail(), bad.round());
    Set<List<Object>> held = among.stream().filter(crosses).map(ringAndRound).collect(toSet());
    return crosses.or(bad -> held.contains(ringAndRound.apply(bad)));
  }

  /** Divides readings that blame no port: by pair if there are few, and otherwise not at all. */
  private void forEachPart(
      List<BadReading> readings, BiConsumer<Subject, List<BadReading>> report) {
    Map<Set<PortId>, List<BadReading>> byEnds =
        readings.stream()
            .sorted(BadReading.EARLIEST_FIRST)
            .collect(groupingBy(PassFindings::portsOf, LinkedHashMap::new, toList()));
    // As a subject, a loopback or an incast's sum would blame its one port.
    if (byEnds.size() > MAX_PAIRS || byEnds.keySet().stream().anyMatch(ends -> ends.size() == 1)) {
      report.accept(inTest, readings);
    } else {
      byEnds
          .values()
          .forEach(
              own ->
                  report.accept(
                      Subject.pair(own.getFirst().end(true), own.getFirst().end(false))
                          .inTest(series.workload().test()),
                      own));
    }
  }

  private static String nameOf(List<BadReading> readings) {
    long pairs = readings.stream().map(BadReading::history).distinct().count();
    return pairs == 1
        ? readings.getFirst().label()
        : readings.stream().map(PassFindings::portsOf).distinct().count() == 1
            ? "%s ↔ %s"
                .formatted(
                    readings.getFirst().end(true).label(), readings.getFirst().end(false).label())
            : Figures.count(pairs, "pair");
  }

  /** A sentence that starts with a space, unless the subject is a port. */
  private static String endsOf(Subject subject, List<BadReading> own) {
    if (subject.node() == null) {
      return " No one port is shown to be at fault. Most often among them: %s."
          .formatted(TimelineWords.commonestPorts(own));
    }
    return subject.peer() == null ? "" : " Nothing shows which end is at fault, if either is.";
  }

  private static String peersOf(Endpoint port, List<BadReading> own) {
    return Figures.count(
        own.stream().map(bad -> Culprits.peerOf(port, bad)).distinct().count(), "peer");
  }

  private List<BadReading> decisiveByPair(List<BadReading> lows) {
    return byPair(lows).filter(slow::areDecisive).flatMap(List::stream).toList();
  }

  private void gradeWorst(List<BadReading> lows, Grade grade) {
    byPair(lows)
        .map(own -> Collections.min(own, BadReading.WORST_FIRST))
        .forEach(worst -> grade(worst, worst.round(), grade));
  }

  private void grade(BadReading bad, int round, Grade grade) {
    series.grade(
        bad.pair(),
        row ->
            row.grade().compareTo(grade) >= 0
                ? row
                : series.showingRound(row, round).orElseThrow().with(grade));
  }

  /** What goes wrong over TCP shows no fault in hardware. */
  private boolean isTcp() {
    return exam.criteria().workload().settings().transport() == Transport.TCP;
  }

  private PairResult rowOf(BadReading bad) {
    return series.row(bad.pair()).orElseThrow();
  }

  private static List<BadReading> apartFrom(Set<Endpoint> ports, List<BadReading> readings) {
    return readings.stream()
        .filter(bad -> !ports.contains(bad.end(true)) && !ports.contains(bad.end(false)))
        .toList();
  }

  private static Stream<List<BadReading>> byPair(List<BadReading> readings) {
    return readings.stream()
        .collect(groupingBy(BadReading::history, LinkedHashMap::new, toList()))
        .values()
        .stream();
  }

  private static Set<PortId> portsOf(BadReading bad) {
    return Set.copyOf(List.of(bad.pair().client(), bad.pair().server()));
  }

  private static Problem problemOf(BadReading failure) {
    return failure.history().problem().orElseThrow();
  }
}
