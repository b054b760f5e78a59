package io.rdmabench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a shell is offered, where no cluster is needed for it. */
class CompletionsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          re                    | report rerun resources :4
          import c              | cvs :4
          report -o j           | json junit :4
          report --output = h   | html :4
          compare -o j          | json :4
          submit --con          | --context :4
          submit -f ex          | :0
          run write-l           | write-lat :4
          run all               | all-to-all all-reduce :4
          run --pattern all-    | all-pairs all-reduce all-to-all :4
          report --kubeconfig /dev/null f | :4
          """)
  void offers(String line, String expected) {
    assertThat(
            Invocation.of(("__complete " + line).split(" "))
                .out()
                .lines()
                .map(offer -> offer.replaceFirst("\t.*", "")))
        .containsExactly(expected.split(" "));
  }
}
