package io.rdmabench.analysis.judge;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.analysis.ceiling.Loss;
import io.rdmabench.analysis.experiment.Examination;
import io.rdmabench.analysis.experiment.Fault;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.links.LinkInquiry;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.analysis.results.WorkloadCriteria;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.PortRemedies;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.results.PeerGroup;
import io.rdmabench.model.results.Sample;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes one finding for each fault, naming the widest part that the evidence supports. */
final class FaultFindings {
  private static final int MAX_PAIRS = 1000;

  private final LinkInquiry links;
  private final Fabric fabric;
  private final Map<Finding, Loss> losses = new LinkedHashMap<>();

  FaultFindings(LinkInquiry links, Fabric fabric) {
    this.links = links;
    LinkFindings.of(links.slowLinks()).forEach(finding -> losses.put(finding, Loss.OUTSIDE_HOSTS));
    this.fabric = fabric;
    // A fault in RDMA and one in TCP never add up to a slow node or switch.
    addAll(links.faults().stream().filter(fault -> fault.examination().isRdma()).toList());
    addAll(links.faults().stream().filter(fault -> !fault.examination().isRdma()).toList());
  }

  private void addAll(List<Fault> faults) {
    var byGroup = new LinkedHashMap<String, List<Fault>>();
    var ofPorts = new ArrayList<Fault>();
    var ofPairs = new LinkedHashMap<Set<PortId>, Fault>();
    for (Fault fault : faults) {
      PortPair pair = fault.typical().pair();
      switch (fault.scope()) {
        case FABRIC -> addSlowFabric(fault);
        case RAIL ->
            add(
                Reason.SlowRail,
                Subject.RUN,
                fault.port().rail() + ", on which no pair does well,",
                List.of(fault));
        case GROUP ->
            byGroup
                .computeIfAbsent(fabric.groupOf(fault.port()), _ -> new ArrayList<>())
                .add(fault);
        case PORT -> ofPorts.add(fault);
        case INTERMITTENT_PORT, SHARED_LINK -> addPort(fault);
        case PATH, PAIR, INTERMITTENT_PAIR ->
            ofPairs.putIfAbsent(Set.copyOf(List.of(pair.client(), pair.server())), fault);
      }
    }
    addPorts(ofPorts, byGroup);
    ofPairs.values().stream().limit(MAX_PAIRS).forEach(this::addPair);
    if (ofPairs.size() > MAX_PAIRS) {
      String message =
          "%d more pairs are slow or fail, with no port in common."
              .formatted(ofPairs.size() - MAX_PAIRS);
      losses.put(
          faults.getFirst().examination().isRdma()
              ? Reason.SlowPath.about(Subject.RUN, message, "Check the spine for errors.")
              : Reason.SlowTcp.about(Subject.RUN, message),
          Loss.UNKNOWN);
    }
  }

  /** Each finding, with the loss that its causes must be able to explain. */
  Map<Finding, Loss> findings() {
    return losses;
  }

  /** Most of a group's ports stand for its switch, and all of a node's for the node. */
  private void addPorts(List<Fault> ofPorts, Map<String, List<Fault>> byGroup) {
    Set<List<String>> slowSwitches = new SlowSwitches(fabric, ofPorts).find();
    var byNode = new TreeMap<String, List<Fault>>(Words.NATURAL_ORDER);
    for (Fault fault : ofPorts) {
      String group = fabric.groupOf(fault.port());
      boolean isOfGroup = slowSwitches.contains(List.of(group, fault.port().rail()));
      (isOfGroup ? byGroup : byNode)
          .computeIfAbsent(isOfGroup ? group : fault.port().node(), _ -> new ArrayList<>())
          .add(fault);
    }
    byGroup.forEach(
        (group, own) -> {
          String rails =
              Words.list(own.stream().map(fault -> fault.port().rail()).distinct().toList());
          add(
              Reason.SlowGroup,
              Subject.group(group),
              "The %s %s (%s)"
                  .formatted(fabric.groups().isEmpty() ? "switch" : "group", group, rails),
              own);
        });
    Map<String, Long> portsOfNode =
        fabric.ports().keySet().stream().collect(groupingBy(PortId::node, counting()));
    byNode.forEach(
        (node, own) -> {
          if (own.size() > 1 && own.size() == portsOfNode.getOrDefault(node, 0L)) {
            add(
                Reason.SlowNode,
                Subject.node(node),
                "%s, on all its %d ports,".formatted(node, own.size()),
                own);
          } else {
            own.forEach(this::addPort);
          }
        });
  }

  private void addPort(Fault fault) {
    Endpoint end = fabric.port(fault.port()).endpoint();
    boolean isSteady =
        fault.scope() != Fault.Scope.INTERMITTENT_PORT && fault.typical().remarks().stall() == null;
    add(
        isSteady ? Reason.SlowPort : Reason.Intermittent,
        Subject.port(end),
        end.label(),
        List.of(fault));
  }

  private void add(Reason reason, Subject subject, String name, List<Fault> faults) {
    Fault first =
        faults.stream()
            .filter(fault -> fault.typical().failed())
            .findFirst()
            .orElse(faults.getFirst());
    boolean isOneWay = faults.stream().allMatch(fault -> fault.direction() == first.direction());
    Finding.Direction direction = isOneWay ? first.direction() : null;
    Subject about =
        subject.inDirection(direction).inTest(first.examination().criteria().workload().test());
    if (faults.stream().allMatch(fault -> fault.port().rail().equals(first.port().rail()))) {
      about = about.onRail(first.port().rail());
    }
    long pairs = faults.stream().mapToLong(Fault::pairs).sum();
    boolean hasOtherEnds = pairs > 1 && subject.node() != null;
    String message =
        "%s %s%s, in %s%s."
            .formatted(
                name,
                symptom(first, direction),
                first.examination().isRdma() ? "" : " over TCP",
                Figures.count(pairs, "pair"),
                hasOtherEnds ? " whose other ends do well elsewhere" : "");
    put(reason, about, message + " " + evidence(first), reason.remedy(), first);
  }

  private static String symptom(Fault fault, Finding.@Nullable Direction direction) {
    Examination exam = fault.examination();
    Reading typical = fault.typical();
    double score = exam.scoreOf(typical);
    String verb =
        direction == null
            ? "moves data"
            : direction == Finding.Direction.Outbound ? "sends" : "receives";
    if (typical.failed()) {
      return "fails";
    } else if (typical.remarks().stall() != null) {
      return "stalls while it " + verb;
    } else if (exam.criteria().isLatency()) {
      return "has %s times the latency of comparable ports"
          .formatted(Figures.number(Math.round(10 / score) / 10.0));
    }
    String slow =
        Quotes.missedThreshold(exam, typical).isEmpty()
            ? "%s at %s of comparable ports".formatted(verb, Words.percent(score))
            : verb + " too slowly";
    return slow
        + switch (fault.scope()) {
          case INTERMITTENT_PORT -> " now and then";
          case SHARED_LINK -> " whenever the ports that share its link run too";
          default -> "";
        };
  }

  /** The typical reading, and the experiments that proved the fault. */
  private static String evidence(Fault fault) {
    Examination exam = fault.examination();
    List<Reading> experiments = fault.experiments();
    if (fault.scope() == Fault.Scope.INTERMITTENT_PORT
        || fault.scope() == Fault.Scope.INTERMITTENT_PAIR) {
      List<Reading> lows = experiments.stream().filter(exam::isLow).toList();
      return Quotes.of(exam, fault.typical())
          + " Of %d further readings, %d were low.".formatted(experiments.size(), lows.size())
          + Quotes.ofExperiments(exam, lows);
    }
    return Quotes.of(exam, fault.typical())
        + packetSizes(fault)
        + Quotes.ofExperiments(exam, experiments);
  }

  private void addPair(Fault fault) {
    Examination exam = fault.examination();
    Reading typical = fault.typical();
    Subject subject = Quotes.subjectOf(exam, typical);
    if (Quotes.hasUnknownCeiling(exam, typical)) {
      String message =
          Quotes.of(exam, typical)
              + " That ceiling is this host's, and the server's link is unknown.";
      String remedy =
          "Say what the two should reach with --min-bandwidth, or run rdmabench serve there.";
      if (losses.keySet().stream().noneMatch(finding -> Reason.of(finding) == Reason.NoCeiling)) {
        losses.put(Reason.NoCeiling.about(subject, message, remedy), Loss.UNKNOWN);
      }
    } else if (fault.scope() == Fault.Scope.PATH) {
      String remedy = "Look for a link between their switches that has trained down or has errors.";
      put(
          Reason.SlowPath,
          subject,
          path(fault) + evidence(fault),
          remedy + portsOfLabels(typical),
          fault);
    } else if (!Quotes.missedExpectation(exam, typical)) {
      boolean isSteady = fault.scope() == Fault.Scope.PAIR && typical.remarks().stall() == null;
      Reason reason = isSteady ? Reason.SlowPath : Reason.Intermittent;
      String remedy =
          "Check both ports, their cables and the switches between them."
              + (fabric.hosts().size() > 2 ? "" : " A third node would tell the two ends apart.");
      String ends =
          typical.failed() || links.trailOf(fault).isPresent()
              ? ""
              : " No other pair shows which end is at fault.";
      put(reason, subject, evidence(fault) + ends, remedy, fault);
    }
  }

  private static String path(Fault fault) {
    Reading typical = fault.typical();
    String state = typical.failed() ? "fails" : "is slow";
    String which =
        typical.is(Experiment.Kind.OnePath)
            ? "The path of flow label " + typical.otherFlowLabel()
            : "The way";
    return "%s between %s and %s %s, and both ports do well otherwise. "
        .formatted(
            which, typical.sample().client().label(), typical.sample().server().label(), state);
  }

  private static String portsOfLabels(Reading typical) {
    Integer label = typical.otherFlowLabel();
    return label == null || !typical.is(Experiment.Kind.OnePath)
        ? ""
        : " Its packets have the UDP source port %d, from which a switch can tell their next hop."
            .formatted(PathAttributes.udpSourcePortOf(label));
  }

  private void addSlowFabric(Fault fault) {
    Examination exam = fault.examination();
    PeerGroup group = exam.references().groupOf(fault.typical());
    if (exam.criteria().expectations().isEmpty() && group != null && group.ceilingGbps() != null) {
      String message =
          "%s gives %s over %s: %s of the ceiling of %s, where %s is required."
              .formatted(
                  exam.criteria().workload().label(),
                  Figures.gbps(group.reference()),
                  Figures.count(fault.pairs(), "pair"),
                  Words.percent(group.reference() / group.ceilingGbps()),
                  Figures.gbps(group.ceilingGbps()),
                  Words.percent(WorkloadCriteria.MIN_SHARE_OF_CEILING));
      Subject subject = Subject.RUN.inTest(exam.criteria().workload().test());
      put(
          Reason.SlowFabric,
          subject,
          message + Quotes.ofExperiments(exam, fault.experiments()),
          Reason.SlowFabric.remedy(),
          fault);
    }
  }

  /** If a pair failed, its problem gives the reason and the remedy instead. */
  private void put(Reason reason, Subject subject, String evidence, String remedy, Fault fault) {
    if (!fault.examination().isRdma()) {
      losses.put(TcpFindings.of(fault, subject, evidence, links.investigation()), lossOf(fault));
      return;
    }
    String message =
        evidence
            + links.trailOf(fault).map(trail -> LinkFindings.describe(fault, trail)).orElse("");
    Problem problem = fault.typical().problem();
    Optional<Integer> passingBytes = largestPacket(fault);
    Loss loss = lossOf(fault);
    if (problem == null) {
      losses.put(reason.about(subject, message, remedy), loss);
    } else if (passingBytes.isPresent()) {
      int mtuBytes = fabric.pathOf(fault.typical().pair()).mtuBytes();
      losses.put(
          problem
              .reason()
              .about(subject, message, PortRemedies.forPathMtu(mtuBytes, passingBytes.get())),
          Loss.OUTSIDE_HOSTS);
    } else {
      boolean isDeadPath =
          fault.experiments().stream()
              .anyMatch(each -> each.is(Experiment.Kind.OnePath) && !each.failed());
      String fitting =
          isDeadPath
              ? "Some paths between the two work, so look for a link between their switches that"
                  + " drops all it gets."
              : problem.remedy();
      losses.put(
          problem.reason().about(subject, message, fitting),
          isDeadPath ? Loss.OUTSIDE_HOSTS : loss);
    }
  }

  private static Loss lossOf(Fault fault) {
    Examination exam = fault.examination();
    Reading typical = fault.typical();
    PeerGroup group = exam.references().groupOf(typical);
    if (fault.scope() == Fault.Scope.PATH && !typical.failed()) {
      return Loss.OUTSIDE_HOSTS;
    } else if (typical.failed()
        || group == null
        || exam.criteria().isLatency()
        || typical.remarks().stall() != null) {
      return Loss.UNKNOWN;
    }
    boolean isOfSharedLink = fault.scope() == Fault.Scope.SHARED_LINK;
    double times =
        (isOfSharedLink ? fault.experiments().size() : 1.0)
            / exam.criteria().workload().settings().summedDirections();
    boolean hasSoundReference =
        Quotes.missedThreshold(exam, typical).isEmpty() && fault.scope() != Fault.Scope.FABRIC;
    double expectedGbps =
        hasSoundReference
            ? group.reference()
            : requireNonNullElse(group.ceilingGbps(), group.reference());
    return new Loss(times * exam.valueOf(typical), times * expectedGbps, true, false);
  }

  /** A sentence that starts with a space, if smaller packets were tried. */
  private static String packetSizes(Fault fault) {
    Sample sample = fault.typical().sample();
    boolean reads =
        fault.examination().criteria().workload().settings().operation() == Operation.Read;
    String way =
        "from %s to %s"
            .formatted(
                (reads ? sample.server() : sample.client()).label(),
                (reads ? sample.client() : sample.server()).label());
    return largestPacket(fault)
        .map(
            bytes ->
                " Packets of %d B arrive and larger ones do not, %s: something on that way has a smaller MTU than the ports."
                    .formatted(bytes, way))
        .orElse(smallerPackets(fault).findAny().isEmpty() ? "" : " The smallest packets fail too.");
  }

  private static Optional<Integer> largestPacket(Fault fault) {
    return smallerPackets(fault)
        .filter(not(Reading::failed))
        .map(each -> requireNonNull(Quotes.experimentOf(each).mtuBytes()))
        .max(naturalOrder());
  }

  private static Stream<Reading> smallerPackets(Fault fault) {
    return fault.examination().experimentsOn(fault.typical().pair()).stream()
        .filter(each -> each.is(Experiment.Kind.SmallerPackets) && each.sample().isEvidence());
  }
}
