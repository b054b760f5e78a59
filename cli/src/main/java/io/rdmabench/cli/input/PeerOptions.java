package io.rdmabench.cli.input;

import io.rdmabench.crds.units.Times;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.store.RunnerOptions;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The timeout and the token of the commands that talk to other hosts. */
public final class PeerOptions {
  @Option(
      names = "--peer-timeout",
      paramLabel = "TIME",
      description =
          "How long another host may take to appear, or stay silent. Default: ${DEFAULT-VALUE}.")
  private String timeout = "60s";

  public Duration timeout() {
    try {
      Duration parsed = Times.parse(timeout);
      if (parsed.toSeconds() < 2 || parsed.toHours() >= 24) {
        throw new IllegalArgumentException(timeout + " is out of range. Use 2s to 23h.");
      }
      return parsed;
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("--peer-timeout: " + e.getMessage());
    }
  }

  /** Reads the token from the environment. Every user of the host could read a flag. */
  public static Optional<String> givenToken() {
    return Optional.ofNullable(System.getenv(RunnerOptions.TOKEN_VARIABLE))
        .map(String::strip)
        .filter(token -> !token.isEmpty());
  }

  public static String requiredToken() {
    Optional<String> token = givenToken();
    if (token.isEmpty()) {
      throw new InvalidInputException(
          "RDMABENCH_TOKEN is not set. Set it to the token that rdmabench serve printed on the"
              + " peer.");
    }
    return token.get();
  }

  public static String newToken() {
    byte[] random = new byte[16];
    new SecureRandom().nextBytes(random);
    return HexFormat.of().formatHex(random);
  }
}
