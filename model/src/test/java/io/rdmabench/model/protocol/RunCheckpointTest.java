package io.rdmabench.model.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.workload.FlowGroup;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Checkpoints that release 0.1.0 stored in the middle of a run. */
class RunCheckpointTest {
  private static final Round.Header HEADER =
      new Round.Header(
          7,
          Instant.parse("2026-01-01T00:01:00Z"),
          Instant.parse("2026-01-01T00:02:00Z"),
          List.of("n1"));

  @Test
  void aPlannedRound() {
    assertStoredAs(new Round.Planned(HEADER, 0), "\"retestPass\": 0, \"retests\": []");
  }

  @Test
  void aRetest() {
    var pair = new PortPair(new PortId("n1", "r0"), new PortId("n2", "r0"));
    assertStoredAs(
        new Round.Retest(
            HEADER, 2, List.of(List.of(new FlowGroup(List.of(pair), List.of(3), null)))),
        """
        "retestPass": 2,
        "retests": [[{"links": [{"client": {"node": "n1", "rail": "r0"},
                                 "server": {"node": "n2", "rail": "r0"}}], "workloads": [3]}]]
        """);
  }

  @Test
  void theFirstStorageRound() {
    assertStoredAs(
        new Round.Storage(HEADER, 0), "\"retestPass\": 0, \"retests\": [], \"storageRound\": 0");
  }

  private static void assertStoredAs(Round round, String fieldsOfItsKind) {
    String stored =
        """
        {"startedAt": "2026-01-01T00:00:00Z", "deadline": "2026-01-01T01:00:00Z",
         "selection": {"nodes": ["n1", "n2"], "groups": {}, "gpus": {}, "findings": []},
         "roster": ["n1", "n2"], "dropouts": [], "plannedOutcomes": 12,
         "round": {"number": 7, "startedAt": "2026-01-01T00:01:00Z",
                   "deadline": "2026-01-01T00:02:00Z", "clients": ["n1"], %s}}
        """
            .formatted(fieldsOfItsKind);

    RunCheckpoint checkpoint = Json.read(stored, RunCheckpoint.class);

    assertThat(checkpoint.round()).isEqualTo(round);
    assertThat(Json.read(Json.write(checkpoint), JsonNode.class).get("round"))
        .isEqualTo(Json.read(stored, JsonNode.class).get("round"));
  }
}
