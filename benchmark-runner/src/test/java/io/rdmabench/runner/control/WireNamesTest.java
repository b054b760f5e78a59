package io.rdmabench.runner.control;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.json.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The JSON of protocol version 1, which must not change when a record is renamed. */
class WireNamesTest {
  @ParameterizedTest
  @CsvSource({
    "agent.PeerRequest, Request, duty ownDisk load",
    "agent.PeerRequest$DiskResponse, DiskAnswer, outcome",
    "control.ControlChannel$FailureMessage, Failure, cause message remedy observations",
    "engine.MeasurementSession$Ready, Ready, ''",
    "engine.MeasurementSession$SentCounts, Sent, byLane byQueuePair",
    "engine.setup.QpConnector$EndpointInfo, Offer, lid maxOutstandingReads bufferAddress remoteKey"
        + " nonce",
    "engine.setup.QpConnector$QpNumbers, Numbers, firstPacket queuePairs",
    "engine.setup.QpConnector$CmListenPort, Listening, port",
    "engine.stats.EndpointResult, SideResult, sent received sentByQueuePair roundTrips inForce"
        + " ringSteps mtuBytes conditions"
  })
  void messages(String record, String type, String properties) throws ClassNotFoundException {
    assertThat(ControlChannel.typeName(classOf(record))).isEqualTo(type);
    assertProperties(record, properties);
  }

  @ParameterizedTest
  @CsvSource({
    "engine.setup.EndpointTask, workload client self peer route turn",
    "engine.stats.EndpointResult$MessageRate, messages seconds minPerSecond maxPerSecond"
        + " intervalSeconds worstMinutePerSecond"
  })
  void partsOfMessages(String record, String properties) throws ClassNotFoundException {
    assertProperties(record, properties);
  }

  @Test
  void hostFacts() {
    assertThat(ControlChannel.typeName(Host.class)).isEqualTo("Host");
  }

  private static void assertProperties(String record, String expected)
      throws ClassNotFoundException {
    var bean =
        Json.MAPPER.getSerializationConfig().introspect(Json.MAPPER.constructType(classOf(record)));
    assertThat(bean.findProperties())
        .map(BeanPropertyDefinition::getName)
        .containsExactlyInAnyOrder(expected.isEmpty() ? new String[0] : expected.split(" "));
  }

  private static Class<?> classOf(String record) throws ClassNotFoundException {
    return Class.forName("io.rdmabench.runner." + record);
  }
}
