package io.rdmabench.model.input;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaValidatorTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {tests: [{threads: 0}]}            | spec.tests[0].threads: 0 is out of range. Use 1 to 64.
          {rails: [{}, {dscp: 64}]}          | spec.rails[1].dscp: 64 is out of range. Use 0 to 63.
          {tests: []}                        | spec.tests is empty.
          {tests: [null]}                    | spec.tests[0] is empty.
          {tests: [{sweep: {from: 2}}]}      | spec.tests[0].sweep.to is missing.
          {tests: [{name: My Test}]}         | spec.tests[0].name: "My Test" is not a usable name.
          {tolerance: {latency: 1234567890123456%}} | spec.tolerance.latency has 17 characters, and the limit is 16.
          {nodes: {names: [a, <changeme>]}}  | spec.nodes.names[1]: "<changeme>" is a placeholder.
          {rails: [{name: <CHANGE-ME>}]}     | spec.rails[0].name: "<CHANGE-ME>" is a placeholder.
          {nodes: {selector: {matchLabel: {pool: gpu}}}} | spec.nodes.selector.matchLabel is not a field.
          {nodes: {selector: {matchExpressions: [{key: a, operator: In, value: [b]}]}}} | spec.nodes.selector.matchExpressions[0].value is not a field.
          {nodes: {tolerations: [{keys: a, operator: Exists}]}} | spec.nodes.tolerations[0].keys is not a field.
          """)
  void findsWhatTheApiServerWouldRefuse(String spec, String error) {
    assertThat(errorsIn(spec)).singleElement().asString().startsWith(error);
  }

  @Test
  void boundsIncludeTheirEnds() {
    assertThat(errorsIn("{tests: [{threads: 1}, {threads: 64}], rails: [{dscp: 0}, {dscp: 63}]}"))
        .isEmpty();
  }

  @Test
  void reportsEveryErrorAtOnce() {
    assertThat(errorsIn("{tests: [{threads: 0, txDepth: x, tread: 1}], rails: [{dscp: -1}]}"))
        .hasSize(4);
  }

  @Test
  void stopsAfterAHundredErrors() {
    assertThat(errorsIn("{nodes: {names: [%s]}}".formatted("1,".repeat(4096)))).hasSize(100);
  }

  private static List<String> errorsIn(String spec) {
    try {
      ResourceFileTest.read(
          "{apiVersion: rdmabench.io/v1alpha1, kind: RdmaBenchmark, spec: %s}".formatted(spec));
      return List.of();
    } catch (InvalidInputException e) {
      return e.messages();
    }
  }
}
