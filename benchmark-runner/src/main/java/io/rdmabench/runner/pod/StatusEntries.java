package io.rdmabench.runner.pod;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.status.RunnerStatus;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import java.util.ArrayList;
import java.util.List;

/** Keeps a runner's status entry small: its latest results, and a count of the omitted ones. */
final class StatusEntries {
  static final int MAX_BYTES = 2048;

  private StatusEntries() {}

  static RunnerStatus with(RunnerStatus entry, Outcome outcome) {
    var results = new ArrayList<>(requireNonNullElse(entry.results(), List.of()));
    if (outcome instanceof Measurement measured) {
      var gbps = measured.bandwidthGbps();
      var micros = measured.latencyMicros();
      results.add(
          new RunnerStatus.Result(
              measured.test(),
              measured.client().device(),
              measured.server().node(),
              measured.messageSizeBytes(),
              measured.queuePairs(),
              measured.messages(),
              gbps == null ? null : Figures.rounded(gbps.mean()),
              micros == null ? null : Figures.rounded(micros.p50())));
    }
    for (int omitted = requireNonNullElse(entry.omittedResults(), 0); ; omitted++) {
      Integer count = omitted == 0 ? null : omitted;
      var grown = new RunnerStatus(entry.node(), entry.outcomes() + 1, List.copyOf(results), count);
      if (Json.write(grown).getBytes(UTF_8).length <= MAX_BYTES) {
        return grown;
      }
      results.removeFirst();
    }
  }
}
