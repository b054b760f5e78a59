package io.rdmabench.cli.cvs;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.json.Json;
import io.rdmabench.report.view.Groups;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Turns the cases of CVS into tests, and puts each threshold into a test that it applies to. */
record CvsTestCases(CvsFormat format, MemorySpec.Type memory, ImportNotes notes) {
  private static final String DURATION = "500ms";

  List<ObjectNode> of(List<CvsThreshold> thresholds) {
    var tests = new ArrayList<ObjectNode>();
    for (Operation operation : List.of(Operation.Read, Operation.Write)) {
      List<CvsThreshold> ofOperation =
          thresholds.stream().filter(threshold -> threshold.operation() == operation).toList();
      for (CvsFormat.Sweep sweep : format.sweeps) {
        List<CvsThreshold> covered = ofOperation.stream().filter(sweep::covers).toList();
        var sizes =
            new TestSpec.Sweep(
                Sizes.quantity(CvsFormat.MIN_BYTES), Sizes.quantity(sweep.maxBytes()));
        ObjectNode test = test(operation, sweep.batchSize(), "", CvsFormat.QUEUE_PAIRS, covered);
        tests.add(test.putPOJO("sweep", sizes));
      }
      Stream<CvsThreshold> unmatched = ofOperation.stream().filter(not(format::covers));
      Groups.by(unmatched, threshold -> threshold.batchSize() + " " + threshold.queuePairs())
          .forEach(group -> tests.add(extraTest(group)));
    }
    return tests;
  }

  /** Makes a test for thresholds that match no case of CVS, which CVS silently ignores. */
  private ObjectNode extraTest(List<CvsThreshold> thresholds) {
    CvsThreshold first = thresholds.getFirst();
    Integer queuePairs = first.queuePairs();
    ObjectNode test =
        test(
            first.operation(),
            first.batchSize(),
            queuePairs == null ? "-marks" : "-qp" + queuePairs,
            queuePairs == null ? CvsFormat.QUEUE_PAIRS : List.of(queuePairs),
            thresholds);
    Stream<Long> sizes = thresholds.stream().map(CvsThreshold::messageSizeBytes).distinct();
    test.putPOJO("messageSizes", sizes.sorted().map(Sizes::quantity).toList());
    notes.remark(
        "%s is added for %s that none of the suite's own cases runs, and that CVS therefore never checks."
            .formatted(test.get("name").asText(), Figures.count(thresholds.size(), "threshold")));
    return test;
  }

  private ObjectNode test(
      Operation operation,
      int batchSize,
      String suffix,
      List<Integer> queuePairs,
      List<CvsThreshold> thresholds) {
    String name =
        "%s-batch%d%s".formatted(operation.name().toLowerCase(Locale.ROOT), batchSize, suffix);
    ObjectNode test =
        Json.MAPPER
            .createObjectNode()
            .put("name", name)
            .put("operation", operation.name())
            .put("measure", Measure.Batch.name())
            .put("batchSize", batchSize)
            .put("duration", DURATION)
            .putPOJO("queuePairs", queuePairs);
    test.putObject("memory").put("type", memory.name());
    return thresholds.isEmpty()
        ? test
        : test.putPOJO(
            "expect", thresholds.stream().map(CvsThreshold::expectation).distinct().toList());
  }
}
