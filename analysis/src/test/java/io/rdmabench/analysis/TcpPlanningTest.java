package io.rdmabench.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.workload.Workload;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a test over TCP may ask for. */
class TcpPlanningTest {
  @Test
  void testsAreNamedAsInQperfAndCountConnections() {
    Plan plan =
        MadeUp.plan(
            "tests: [{transport: TCP, queuePairs: [4]}, {transport: TCP, measure: Latency}]");

    assertThat(plan.workloads())
        .extracting(Workload::label)
        .containsExactly("tcp-bw (64 KiB, 4 connections)", "tcp-lat (2 B, 1 connection)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          operation: Write           | Leave operation out
          measure: Batch             | use measure Bandwidth or Latency
          txDepth: 128               | Remove txDepth
          postList: 2                | Remove txDepth, postList
          signalEvery: 2             | Remove txDepth, postList and signalEvery
          inlineBytes: 0             | TCP has none
          outstandingReads: 1        | TCP has none
          sharedReceiveQueue: true   | TCP has none
          connection: Direct         | TCP has none
          completion: Poll           | Remove completion
          memory: {type: Cuda}       | Use host memory
          rateLimit: 1Gb/s           | which a socket does not tell
          verifyEveryMessage: true   | Remove verifyEveryMessage
          pattern: {type: Loopback}  | never reaches the card
          pattern: {type: AllReduce} | over RDMA only
          threads: 2, queuePairs: [1] | cannot share out 1 connection
          """)
  void whatMeansNothingForTcpIsRefused(String fields, String reason) {
    assertThatThrownBy(() -> MadeUp.plan("tests: [{transport: TCP, %s}]".formatted(fields)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(reason);
  }
}
