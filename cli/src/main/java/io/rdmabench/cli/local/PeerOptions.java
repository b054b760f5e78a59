package io.rdmabench.cli.local;

import io.rdmabench.crds.units.Times;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.store.RunnerOptions;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options that {@code run --peer} and {@code serve} share. */
final class PeerOptions {
  /** The control port. It is close to perftest's 18515, so one firewall rule can cover both. */
  static final int DEFAULT_PORT = 18520;

  @Option(
      names = "--peer-timeout",
      paramLabel = "TIME",
      description =
          "How long the other end may take to appear, or stay silent. Default: ${DEFAULT-VALUE}.")
  private String timeout = "60s";

  Duration timeout() {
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
  static Optional<String> givenToken() {
    return Optional.ofNullable(System.getenv(RunnerOptions.TOKEN_VARIABLE))
        .map(String::strip)
        .filter(token -> !token.isEmpty());
  }

  static String requiredToken() {
    Optional<String> token = givenToken();
    if (token.isEmpty()) {
      throw new InvalidInputException(
          "RDMABENCH_TOKEN is not set. Set it to the token that rdmabench serve printed on the"
              + " peer.");
    }
    return token.get();
  }

  static String newToken() {
    byte[] random = new byte[16];
    new SecureRandom().nextBytes(random);
    return HexFormat.of().formatHex(random);
  }
}
