package io.rdmabench.cli.cvs;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.json.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The suite's cases as tests, with each pass mark in a test that it applies to. */
record CvsTestCases(CvsFormat version, MemorySpec.Type memory, ImportNotes notes) {
  private static final String DURATION = "500ms";

  List<ObjectNode> of(List<CvsThreshold> marks) {
    var tests = new ArrayList<ObjectNode>();
    for (Operation operation : List.of(Operation.Read, Operation.Write)) {
      List<CvsThreshold> own =
          marks.stream().filter(mark -> mark.operation() == operation).toList();
      for (CvsFormat.Sweep sweep : version.sweeps) {
        ObjectNode test =
            test(
                operation,
                sweep.batchSize(),
                "",
                CvsFormat.QUEUE_PAIRS,
                own.stream().filter(sweep::covers).toList());
        test.putPOJO(
            "sweep",
            new TestSpec.Sweep(size(CvsFormat.SMALLEST_BYTES), size(sweep.largestBytes())));
        tests.add(test);
      }
      own.stream()
          .filter(mark -> version.sweeps.stream().noneMatch(sweep -> sweep.covers(mark)))
          .collect(
              groupingBy(
                  mark -> mark.batchSize() + " " + mark.queuePairs(),
                  LinkedHashMap::new,
                  Collectors.toList()))
          .values()
          .forEach(alike -> tests.add(forMarksAlone(alike)));
    }
    return tests;
  }

  static IntOrString size(long bytes) {
    return bytes % Sizes.KIB == 0
        ? new IntOrString(Sizes.format(bytes).replaceAll("[ B]", ""))
        : new IntOrString((int) bytes);
  }

  /** CVS passes in silence a mark for a case that it does not run. */
  private ObjectNode forMarksAlone(List<CvsThreshold> marks) {
    CvsThreshold first = marks.getFirst();
    Integer queuePairs = first.queuePairs();
    ObjectNode test =
        test(
            first.operation(),
            first.batchSize(),
            queuePairs == null ? "-marks" : "-qp" + queuePairs,
            queuePairs == null ? CvsFormat.QUEUE_PAIRS : List.of(queuePairs),
            marks);
    test.putPOJO(
        "messageSizes",
        marks.stream()
            .map(CvsThreshold::messageSizeBytes)
            .distinct()
            .sorted()
            .map(CvsTestCases::size)
            .toList());
    notes.remark(
        "%s is added for %s that none of the suite's own cases runs, and that CVS therefore never checks."
            .formatted(test.get("name").asText(), Figures.count(marks.size(), "pass mark")));
    return test;
  }

  private ObjectNode test(
      Operation operation,
      int batchSize,
      String suffix,
      List<Integer> queuePairs,
      List<CvsThreshold> marks) {
    ObjectNode test =
        Json.MAPPER
            .createObjectNode()
            .put(
                "name",
                "%s-batch%d%s"
                    .formatted(operation.name().toLowerCase(Locale.ROOT), batchSize, suffix))
            .put("operation", operation.name())
            .put("measure", Measure.Batch.name())
            .put("batchSize", batchSize)
            .put("duration", DURATION)
            .putPOJO("queuePairs", queuePairs);
    test.putObject("memory").put("type", memory.name());
    return marks.isEmpty()
        ? test
        : test.putPOJO("expect", marks.stream().map(CvsThreshold::expectation).distinct().toList());
  }
}
