package io.rdmabench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;

/** The command line, run in this process. */
public record Invocation(int exitCode, String out, String err) {
  public static Invocation of(String... arguments) {
    var out = new StringWriter();
    var err = new StringWriter();
    int exitCode = Main.execute(new PrintWriter(out), new PrintWriter(err), arguments);
    return new Invocation(exitCode, out.toString(), err.toString());
  }

  public void isRefused(String... words) {
    assertThat(err)
        .startsWith("error: ")
        .contains(words)
        .doesNotContain("Exception", "io.rdmabench");
    assertThat(out).isEmpty();
    assertThat(exitCode).isEqualTo(2);
  }
}
