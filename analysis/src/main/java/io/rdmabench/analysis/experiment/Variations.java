package io.rdmabench.analysis.experiment;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The experiments that change a pair's settings or paths. Each is due until it has been tried. */
record Variations(Examination exam, Reading example, Trial.Spacing spacing) {
  static final int PATHS_OF_UNREACHABLE = 4;

  private static final int MORE_QUEUE_PAIRS = 16;
  private static final long MAX_BUFFER_BYTES = 256 * Sizes.MIB;
  private static final int SMALLEST_MTU_BYTES = 256;

  /** Far from the labels of the pair's own queue pairs, and of its attempts. */
  private static final int FIRST_OTHER_LABEL = 8192;

  /** Other settings must help so many times, since a port that comes and goes has good moments. */
  private static final int READINGS_OF_CURE = 4;

  static boolean includes(Reading reading) {
    return changesSettings(reading) || reading.is(Experiment.Kind.OnePath);
  }

  /** The single paths, and each change of settings that has helped often enough. */
  static Stream<Reading> thatCanClear(Examination exam) {
    Map<Experiment.Kind, List<Reading>> helped =
        exam.experiments().stream()
            .filter(each -> changesSettings(each) && helps(exam, each))
            .filter(
                each ->
                    !isRefuted(exam, triesOf(exam, each.pair(), requireNonNull(each.experiment()))))
            .collect(groupingBy(each -> requireNonNull(each.experiment()).kind()));
    return Stream.concat(
            exam.experiments().stream().filter(each -> each.is(Experiment.Kind.OnePath)),
            helped.values().stream()
                .filter(all -> all.size() >= READINGS_OF_CURE)
                .flatMap(List::stream))
        .sorted(comparingInt(Reading::round));
  }

  /** What might cure a slow pair, with these nodes as its suspects. */
  Stream<Trial> ofSlow(List<PortId> suspects) {

    return !exam.criteria().canFillLink() || example.remarks().stall() != null
        ? Stream.empty()
        : Stream.concat(
            exam.isBond(example.pair()) ? otherPaths(1) : moreQueuePairs(),
            otherNumaNodes(suspects));
  }

  /** What might get through where a pair got no answer. */
  Stream<Trial> ofUnreachable(int paths) {
    Problem problem = example.problem();
    return problem == null || problem.cause() != Problem.Cause.Unreachable
        ? Stream.empty()
        : Stream.concat(smallerPackets(), otherPaths(paths));
  }

  Stream<Trial> moreQueuePairs() {
    Workload workload = exam.criteria().workload();
    WorkloadId own = exam.series().workload();
    int queuePairs = workload.queuePairs() * Math.ceilDiv(MORE_QUEUE_PAIRS, workload.queuePairs());
    var resize =
        new Experiment.Resize(
            own.messageSizeBytes(), own.queuePairs(), workload.messageSizeBytes(), queuePairs);
    return queuePairs == workload.queuePairs()
            || queuePairs * workload.messageSizeBytes() > MAX_BUFFER_BYTES
        ? Stream.empty()
        : ifUntried(onSamePaths(Experiment.Kind.MoreQueuePairs).resizing(resize));
  }

  Stream<Trial> otherNumaNodes(List<PortId> ports) {
    var moved = new TreeMap<String, Integer>();
    ports.forEach(port -> otherNumaNodeOf(port).ifPresent(other -> moved.put(port.node(), other)));
    return moved.isEmpty()
        ? Stream.empty()
        : ifUntried(onSamePaths(Experiment.Kind.OtherNumaNode).onNumaNodes(moved));
  }

  /** All queue pairs on one new flow label, for each of so many labels. */
  Stream<Trial> otherPaths(int count) {
    Integer usual = exam.flowLabelOf(example.pair());
    return usual == null
        ? Stream.empty()
        : onePathEach(PathAttributes.flowLabelAfter(usual, FIRST_OTHER_LABEL), count);
  }

  Stream<Trial> onePathEach(int firstLabel, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> PathAttributes.flowLabelAfter(firstLabel, i))
        .flatMap(label -> ifUntried(Experiment.of(Experiment.Kind.OnePath).withFlowLabel(label)));
  }

  /** The smallest packets first. If those arrive, every other size. */
  private Stream<Trial> smallerPackets() {
    PortPair pair = example.pair();
    Workload workload = exam.criteria().workload();
    Fabric fabric = exam.criteria().fabric();
    if (!workload.settings().choosesPaths()
        || pair.client().equals(pair.server())
        || fabric.port(pair.client()).port().card().iwarp()) {
      return Stream.empty();
    }
    long packetBytes = Math.min(workload.messageSizeBytes(), fabric.pathOf(pair).mtuBytes());
    boolean anyArrived =
        exam.experimentsOn(pair).stream()
            .anyMatch(each -> each.is(Experiment.Kind.SmallerPackets) && !each.failed());
    return IntStream.iterate(SMALLEST_MTU_BYTES, bytes -> bytes < packetBytes, bytes -> 2 * bytes)
        .limit(anyArrived ? Long.MAX_VALUE : 1)
        .boxed()
        .flatMap(bytes -> ifUntried(onSamePaths(Experiment.Kind.SmallerPackets).withMtu(bytes)));
  }

  /** The card's own if the test chose another, and otherwise the one that is furthest by number. */
  private Optional<Integer> otherNumaNodeOf(PortId port) {
    Fabric fabric = exam.criteria().fabric();
    Pci pci = fabric.port(port).port().card().pci();
    Settings settings = exam.criteria().workload().settings();
    if (pci == null || pci.numaNode() == null || settings.memory().usesGpu()) {
      return Optional.empty();
    }
    int own = pci.numaNode();
    int used = requireNonNullElse(settings.numaNode(), own);
    return fabric.hosts().stream()
        .filter(host -> host.node().equals(port.node()))
        .flatMap(host -> Stream.ofNullable(host.platform()))
        .flatMap(
            platform ->
                requireNonNullElse(platform.usableNumaNodes(), platform.numaNodes()).stream())
        .filter(node -> node != used)
        .max(comparingInt(node -> node == own ? Integer.MAX_VALUE : Math.abs(node - used)));
  }

  private Experiment onSamePaths(Experiment.Kind kind) {
    return Experiment.of(kind)
        .withFlowLabel(example.otherFlowLabel())
        .resizing(example.experiment() == null ? null : example.experiment().resize());
  }

  /** A variation that our own pause spoiled gets a second try. */
  private Stream<Trial> ifUntried(Experiment experiment) {
    if (exam.criteria().fabric().hasOpaquePeer() || exam.criteria().test().isIncast()) {
      return Stream.empty();
    }
    Trial trial = exam.trial(example.pair(), experiment, spacing);
    List<Reading> tries = triesOf(exam, example.pair(), trial.experiment());
    return (tries.size() < 2 && tries.stream().allMatch(exam::isVoid)) || mayYetCure(tries)
        ? Stream.of(trial)
        : Stream.empty();
  }

  private boolean mayYetCure(List<Reading> tries) {
    return tries.stream().anyMatch(each -> changesSettings(each) && helps(exam, each))
        && !exam.areCleared(example.pair())
        && !isRefuted(exam, tries)
        && tries.size() < 2 * READINGS_OF_CURE
        && tries.stream().filter(each -> helps(exam, each)).count() < READINGS_OF_CURE;
  }

  private static List<Reading> triesOf(Examination exam, PortPair pair, Experiment experiment) {
    return exam.experimentsOn(pair).stream()
        .filter(each -> requireNonNull(each.experiment()).among(1).equals(experiment.among(1)))
        .toList();
  }

  private static boolean changesSettings(Reading reading) {
    return reading.is(Experiment.Kind.MoreQueuePairs) || reading.is(Experiment.Kind.OtherNumaNode);
  }

  private static boolean helps(Examination exam, Reading reading) {
    return reading.sample().isEvidence() && !exam.fallsShort(reading);
  }

  private static boolean isRefuted(Examination exam, List<Reading> tries) {
    return tries.stream().anyMatch(each -> each.isAlone() && exam.counts(each) && exam.isLow(each));
  }
}
