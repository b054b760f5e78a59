package io.rdmabench.analysis.judge;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.analysis.ceiling.Ceiling;
import io.rdmabench.analysis.ceiling.HostLimit;
import io.rdmabench.analysis.experiment.Examination;
import io.rdmabench.analysis.experiment.Investigation;
import io.rdmabench.analysis.experiment.Investigation.Bottleneck;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.Sample;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PortId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Writes the findings that blame no part: what ports share, and which settings they need. */
record SharingFindings(Investigation found) {

  List<Finding> findings() {
    var findings = new ArrayList<Finding>();
    found
        .bottlenecks()
        .forEach(each -> findings.add(each.isInHosts() ? inHosts(each) : inFabric(each)));
    found.cures().forEach(cure -> findings.add(ofCure(cure)));
    for (Examination exam : found.examinations()) {
      spineLoad(exam).ifPresent(findings::add);
      fillsLinkOnlyWithOtherSettings(exam).ifPresent(findings::add);
    }
    return findings;
  }

  private static Finding inHosts(Bottleneck shared) {
    Examination exam = shared.examination();
    Sample first = shared.together().getFirst().sample();
    List<String> nodes = nodesOf(shared.ports());
    HostLimit limit = shared.limit();
    String ports =
        Words.list(
            shared.together().stream()
                .map(each -> each.sample().client())
                .map(end -> Port.label(end.device(), end.port()))
                .distinct()
                .sorted(Words.NATURAL_ORDER)
                .toList());
    Experiment experiment = shared.together().getFirst().experiment();
    String what =
        limit != null
            ? "On %s, %s share %s.".formatted(first.client().node(), ports, limit.describe())
            : "Between %s and %s, %s share %s, even with no other node running%s."
                .formatted(
                    first.client().node(),
                    first.server().node(),
                    ports,
                    exam.isRdma() ? "a limit that the hosts do not show" : "CPUs or links",
                    experiment != null && experiment.bothWays()
                        ? ", when they send and receive at once"
                        : "");
    String message =
        "%s Together they carried %s in %s.%s It holds back %s on %s."
            .formatted(
                what,
                Figures.gbps(sumGbps(exam, shared.together())),
                exam.criteria().workload().label(),
                alone(shared),
                Figures.count(shared.ports().size(), "port"),
                Words.list(nodes, 4));
    String remedy =
        limit != null
            ? "Nothing, if the machine is built that way. Expect no more from these ports together."
            : "Expect no more from these ports together. If the machine should give more, check its"
                + " PCIe switches and memory, and in a guest, its host.";
    return bottleneck(exam, nodes, message, remedy);
  }

  private static Finding inFabric(Bottleneck shared) {
    Examination exam = shared.examination();
    List<Reading> together = shared.together();
    Reading slowest = Collections.min(together, comparingDouble(exam::scoreOf));
    List<String> nodes = nodesOf(shared.ports());
    String message =
        "%s on %s are fast alone and slow together, so they share %s. In round %d of %s, %s carried %s%s, the slowest %s. A repeat on the same paths agreed.%s"
            .formatted(
                Figures.count(shared.ports().size(), "port"),
                Words.list(nodes, 4),
                exam.isRdma() ? "links between the switches" : "CPUs or links",
                slowest.round(),
                exam.criteria().workload().label(),
                Figures.count(together.size(), "flow"),
                Figures.gbps(sumGbps(exam, together)),
                shareOfCeilings(exam, together),
                Figures.gbps(exam.valueOf(slowest)),
                alone(shared));
    String remedy =
        "Flows that are routed onto one link cost some of this in any fabric. If it is much more"
            + " than the design allows, look for uplinks that are down.";
    return bottleneck(exam, nodes, message, remedy);
  }

  private static Finding bottleneck(
      Examination exam, List<String> nodes, String message, String remedyOfRdma) {
    return Reason.SharedBottleneck.about(
        subjectOf(exam, nodes),
        message,
        exam.isRdma()
            ? remedyOfRdma
            : "TCP connections share a host's CPUs, and share a link unevenly. To judge the"
                + " hardware, run the same pattern over RDMA.");
  }

  private static String alone(Bottleneck shared) {
    return shared.alone() == null
        ? ""
        : " With less beside it, "
            + Quotes.ofExperiment(shared.examination(), shared.alone())
            + ".";
  }

  private static Finding ofCure(Investigation.Cure cure) {
    Examination exam = cure.examination();
    Reading reading = cure.reading();
    List<String> nodes = nodesOf(cure.ports());
    String before =
        exam.experimentsOn(reading.pair()).stream()
            .filter(each -> each.isAttempt() && each.sample().isEvidence())
            .max(comparingDouble(exam::valueOf))
            .map(each -> Quotes.ofExperiment(exam, each) + ", and ")
            .orElse("");
    String figures =
        "In %s, %s%s. That holds for %s on %s."
            .formatted(
                exam.criteria().workload().label(),
                before,
                Quotes.ofExperiment(exam, reading),
                Figures.count(cure.ports().size(), "port"),
                Words.list(nodes, 4));
    Subject subject = subjectOf(exam, nodes);
    if (reading.is(Experiment.Kind.OnePath)) {
      return Reason.SharedBottleneck.about(
          subject,
          "All flows between two bonds take one member, which is sound. " + figures,
          "Have the bonds and their switches hash on UDP ports too (xmit_hash_policy layer3+4).");
    }
    return reading.is(Experiment.Kind.MoreQueuePairs)
        ? Reason.FasterWithOtherSettings.about(
            subject,
            "Some ports need more queue pairs to fill their links. " + figures,
            "Give jobs and tests as many queue pairs on those ports.")
        : Reason.FasterWithOtherSettings.about(
            subject,
            "Some ports fill their links only from another NUMA node. " + figures,
            "Check the NUMA node that the firmware reports for the card, and the memory of the node"
                + " that was slow.");
  }

  private static Optional<Finding> fillsLinkOnlyWithOtherSettings(Examination exam) {
    if (exam.criteria().resize() == null || exam.criteria().test().isCollective()) {
      return Optional.empty();
    }
    return exam.experiments().stream()
        .filter(
            each ->
                each.is(Experiment.Kind.Alone)
                    && each.sample().isEvidence()
                    && !exam.fallsShort(each))
        .findFirst()
        .map(
            filled ->
                Reason.CannotFillLink.about(
                    Quotes.subjectOf(exam, filled),
                    "%s gave %s, and the link can do more: %s."
                        .formatted(
                            exam.series().workload().label(),
                            Figures.gbps(
                                exam.series()
                                    .row(filled.pair())
                                    .filter(PairResult::hasValue)
                                    .map(PairResult::value)
                                    .orElse(0.0)),
                            Quotes.ofExperiment(exam, filled)),
                    "Nothing is wrong with the link. Use larger messages or more queue pairs to"
                        + " fill it."));
  }

  private static Optional<Finding> spineLoad(Examination exam) {
    Collection<List<Reading>> rounds =
        exam.experiments().stream()
            .filter(
                each ->
                    each.is(Experiment.Kind.SpineLoad)
                        && each.sample().isEvidence()
                        && !each.failed())
            .collect(groupingBy(Reading::round))
            .values();
    return rounds.stream()
        .min(comparingDouble(round -> sumGbps(exam, round) / round.size()))
        .map(
            worst ->
                Reason.SpineLoaded.about(
                    Subject.RUN.inTest(exam.criteria().workload().test()),
                    "With %s sending and receiving at once, the fabric carried %s%s. That was the worst of %s with different peers."
                        .formatted(
                            Figures.count(
                                worst.stream()
                                    .map(each -> each.pair().client().node())
                                    .distinct()
                                    .count(),
                                "node"),
                            Figures.gbps(sumGbps(exam, worst)),
                            shareOfCeilings(exam, worst),
                            Figures.count(rounds.size(), "round"))));
  }

  private static double sumGbps(Examination exam, List<Reading> readings) {
    return readings.stream().mapToDouble(exam::valueOf).sum();
  }

  /** Such as {@code , 49% of what their ports can}, or nothing for software devices. */
  private static String shareOfCeilings(Examination exam, List<Reading> readings) {
    double ceilingsGbps = 0;
    for (Reading reading : readings) {
      Ceiling ceiling = exam.criteria().ceilingOf(reading);
      if (ceiling == null) {
        return "";
      }
      double gbps =
          ceiling.needsSeveralPaths() && !exam.criteria().test().isCollective()
              ? ceiling.aloneGbps()
              : ceiling.payloadGbps();
      ceilingsGbps += gbps * exam.criteria().workload().settings().summedDirections();
    }
    return ", %s of what their ports can"
        .formatted(Words.percent(sumGbps(exam, readings) / ceilingsGbps));
  }

  private static Subject subjectOf(Examination exam, List<String> nodes) {
    return (nodes.size() == 1 ? Subject.node(nodes.getFirst()) : Subject.RUN)
        .inTest(exam.criteria().workload().test());
  }

  private static List<String> nodesOf(Set<PortId> ports) {
    return ports.stream().map(PortId::node).distinct().sorted(Words.NATURAL_ORDER).toList();
  }
}
