package io.rdmabench.runner.ffm.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.runner.MeasurementException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompletionErrorsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          12 | 129 | Unreachable | The peer never acknowledged (completion status 12, vendor error 0x81).
          20 | 0 | Unreachable | The peer never acknowledged (completion status 20).
          13 | 0 | CompletionError | The peer had no receive buffer ready (completion status 13).
          """)
  void onlyAnUnansweredRequestMeansUnreachable(
      int status, int vendorError, Cause cause, String message) {
    MeasurementException failure = CompletionErrors.explain(status, vendorError);
    assertThat(failure.kind()).isEqualTo(cause);
    assertThat(failure).hasMessage(message);
  }
}
