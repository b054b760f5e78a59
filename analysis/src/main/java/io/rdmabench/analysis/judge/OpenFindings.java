package io.rdmabench.analysis.judge;

import static java.util.Comparator.comparingDouble;

import io.rdmabench.analysis.experiment.Examination;
import io.rdmabench.analysis.experiment.Examination.Explanation;
import io.rdmabench.analysis.experiment.Investigation;
import io.rdmabench.analysis.results.Expectations;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.workload.PortId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Writes the findings about low readings that no experiment has pinned on anything. */
record OpenFindings(Investigation found, boolean besideJobs) {
  private static final int MAX_DISTURBED = 100;

  private record Low(Examination exam, Reading reading) {
    String quote() {
      return Quotes.of(exam, reading);
    }
  }

  List<Finding> findings() {
    var findings = new ArrayList<Finding>();
    List<Low> disturbed = lows(Explanation.DISTURBED);
    var pairs = new HashSet<List<Object>>();
    disturbed.stream()
        .filter(low -> pairs.add(List.of(low.exam(), low.reading().pair())))
        .limit(MAX_DISTURBED)
        .forEach(low -> findings.add(disturbed(low)));
    List<Low> unconfirmed = lows(Explanation.UNCONFIRMED);
    Map<PortId, String> unsettled = found.unsettledPorts();
    if (!unconfirmed.isEmpty()) {
      findings.add(notRetested(unconfirmed));
    } else if (!unsettled.isEmpty() && disturbed.isEmpty()) {
      findings.add(neverAlone(unsettled));
    }
    List<Low> once = lows(Explanation.ONCE);
    if (!once.isEmpty()) {
      findings.add(lowOnce(once));
    }
    return findings;
  }

  /** The ends of the readings that other traffic may have slowed. */
  Stream<String> disturbedNodes() {
    return lows(Explanation.DISTURBED).stream()
        .flatMap(low -> low.reading().pair().nodes().stream());
  }

  private List<Low> lows(Explanation explanation) {
    return found.examinations().stream()
        .flatMap(exam -> exam.lows().stream().map(reading -> new Low(exam, reading)))
        .filter(low -> low.exam().explanationOf(low.reading()) == explanation)
        .filter(low -> !Quotes.missedExpectation(low.exam(), low.reading()))
        .toList();
  }

  private Finding disturbed(Low low) {
    Subject subject = Quotes.subjectOf(low.exam(), low.reading());
    return !besideJobs || low.exam().isDisturbed(low.reading())
        ? Expectations.besideForeignTraffic(subject, low.quote())
        : Reason.LowBesideForeignTraffic.about(
            subject,
            low.quote()
                + " The jobs of the busy nodes may share its way, so it neither passes nor fails.",
            Reason.SpineNotLoaded.remedy());
  }

  private static Finding notRetested(List<Low> all) {
    Low first = all.getFirst();
    boolean wasPaused = first.exam().isVoid(first.reading());
    String why =
        wasPaused
            ? " Our own thread stood still for %s of that time."
                .formatted(Words.percent(first.reading().remarks().pausedShare()))
            : "";
    return Reason.NotRetested.about(
        Subject.RUN.inTest(first.exam().criteria().workload().test()),
        "No experiment could settle %s, which neither pass nor fail. %s%s"
            .formatted(Figures.count(all.size(), "low reading"), first.quote(), why),
        wasPaused ? Reason.RunnerPaused.remedy() : Reason.NotRetested.remedy());
  }

  private static Finding neverAlone(Map<PortId, String> testByPort) {
    List<String> ports =
        testByPort.keySet().stream()
            .map(port -> "%s (%s)".formatted(port.node(), port.rail()))
            .toList();
    return Reason.NotRetested.about(
        Subject.RUN.inTest(testByPort.values().iterator().next()),
        "No experiment could show that these ports reach their ceilings: %s."
            .formatted(Words.list(ports)),
        "See problems in the JSON report for an experiment that could not be set up, and run"
            + " again.");
  }

  private static Finding lowOnce(List<Low> all) {
    Low worst = Collections.min(all, comparingDouble(low -> low.exam().scoreOf(low.reading())));
    String were = Figures.count(all.size(), "reading") + (all.size() == 1 ? " was" : " were");
    return Reason.LowOnce.about(
        Subject.RUN,
        were + " low at first, and fine when measured again. The lowest: " + worst.quote());
  }
}
