package io.rdmabench.analysis.plan;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.input.FieldErrors;
import io.rdmabench.model.workload.SpecTests;
import io.rdmabench.model.workload.Workload;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** Looks for a test whose fields are each valid, and which cannot do what its author meant. */
final class TestIntent {
  /** No card has more ports to bond. */
  private static final int MAX_BOND_MEMBERS = 4;

  /** A word in a test's name, and the field that it takes to do what the word says. */
  private record Word(String regex, String field, BiPredicate<TestSpec, PatternSpec> isSet) {}

  private static final List<Word> WORDS =
      List.of(
          new Word("read", "operation: Read", (test, _) -> test.operation() != null),
          new Word(
              "send",
              "operation: Send",
              (test, _) -> test.operation() != null || test.transport() == Transport.TCP),
          new Word(
              "atomic|fetch-?add", "operation: FetchAdd", (test, _) -> test.operation() != null),
          new Word(
              "compare-?swap", "operation: CompareSwap", (test, _) -> test.operation() != null),
          new Word(
              "lat|latency",
              "measure: Latency",
              (test, _) -> test.measure() != null || test.rateLimit() != null),
          new Word("batch", "measure: Batch", (test, _) -> test.measure() != null),
          new Word("tcp", "transport: TCP", (test, _) -> test.transport() != null),
          new Word("ud", "transport: UD", (test, _) -> test.transport() != null),
          new Word("uc", "transport: UC", (test, _) -> test.transport() != null),
          new Word(
              "bidir|bidirectional",
              "bidirectional: true",
              (test, _) -> test.bidirectional() != null),
          new Word("gpudirect|gdr|cuda|rocm", "memory.type", (test, _) -> test.memory() != null),
          new Word("burn-?in", "burnIn", (test, _) -> test.burnIn() != null),
          ofPattern("all-?to-?all", PatternSpec.Type.AllToAll),
          ofPattern("all-?reduce", PatternSpec.Type.AllReduce),
          ofPattern("incast", PatternSpec.Type.Incast),
          ofPattern("loopback", PatternSpec.Type.Loopback));

  private TestIntent() {}

  /** Adds what is impossible to the errors, and returns warnings about what is only unlikely. */
  static List<Finding> check(BenchmarkSpec spec, Plan plan, FieldErrors errors) {
    var warnings = new ArrayList<Finding>();
    List<TestSpec> written = SpecTests.of(spec);
    for (int i = 0; i < written.size(); i++) {
      TestPlan test = plan.tests().get(i);
      misleadingName(written.get(i), test.pattern()).forEach(warnings::add);
      warnings.addAll(
          checkAgainstLinks(test, plan.workloads(), plan.rails(), errors.in("tests", i)));
    }
    return List.copyOf(warnings);
  }

  private static Word ofPattern(String regex, PatternSpec.Type type) {
    return new Word(
        regex,
        "pattern.type: " + type,
        (test, pattern) -> test.pattern() != null || pattern.type() != PatternSpec.Type.Ring);
  }

  /** A name such as read-lat is a test's whole choice on the command line, and none in a spec. */
  private static Stream<Finding> misleadingName(TestSpec test, PatternSpec pattern) {
    String name = requireNonNullElse(test.name(), "");
    List<String> unset =
        WORDS.stream()
            .filter(word -> name.matches("(?i)(.*[-_.])?(%s)([-_.].*)?".formatted(word.regex())))
            .filter(word -> !word.isSet().test(test, pattern))
            .map(Word::field)
            .toList();
    return unset.isEmpty()
        ? Stream.empty()
        : Stream.of(
            Reason.SpecMayMislead.about(
                Subject.RUN.inTest(name),
                "A name does not choose the test: %s runs %s on %s."
                    .formatted(name, SpecTests.defaultNameOf(test), pattern.type()),
                "Set %s in that test, or give it another name."
                    .formatted(String.join(" and ", unset))));
  }

  /**
   * A threshold above the declared links would fail healthy ports. It is refused, unless a bond
   * could reach it, and then this returns a warning.
   */
  private static List<Finding> checkAgainstLinks(
      TestPlan test, List<Workload> all, List<Rail> rails, FieldErrors errors) {
    // Loopback does not cross the link, and an all-reduce adds up its rails.
    boolean isBoundByOneLink =
        test.pattern().type() != PatternSpec.Type.Loopback
            && test.pattern().type() != PatternSpec.Type.AllReduce;
    Optional<Rail> slowest =
        rails.stream()
            .filter(rail -> isBoundByOneLink && rail.linkRateGbps() != null)
            .min(comparing(rail -> requireNonNull(rail.linkRateGbps())));
    if (slowest.isEmpty()) {
      return List.of();
    }
    double linkGbps = requireNonNull(slowest.get().linkRateGbps());
    var warnings = new LinkedHashSet<Finding>();
    for (SpecThreshold threshold : test.thresholds()) {
      for (Workload workload : test.workloads().stream().map(all::get).toList()) {
        double links = threshold.value() / workload.settings().summedDirections() / linkGbps;
        if (threshold.kind() != SpecThreshold.Kind.MIN_GBPS
            || !threshold.covers(workload)
            || links <= 1) {
          continue;
        }
        String problem =
            "minBandwidth comes to %s, and the linkRate of %s is %s."
                .formatted(
                    Figures.gbps(threshold.value()), slowest.get().name(), Figures.gbps(linkGbps));
        String remedy =
            "Check the unit, since GB/s is bytes and Gb/s is bits, or write a share such as 90%.";
        int flows =
            test.isCollective() || test.isIncast() ? MAX_BOND_MEMBERS : workload.queuePairs();
        errors
            .in("expect")
            .addIf(links > Math.min(flows, MAX_BOND_MEMBERS), problem + " " + remedy);
        warnings.add(
            Reason.SpecMayMislead.about(
                Subject.RUN.inTest(test.name()), problem + " Only a bond can reach that.", remedy));
      }
    }
    return List.copyOf(warnings);
  }
}
