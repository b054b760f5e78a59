package io.rdmabench.cli.local;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.cli.input.FlagValues;
import io.rdmabench.cli.input.PeerOptions;
import io.rdmabench.cli.perftest.PerftestLine;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.runner.control.ControlListener;
import io.rdmabench.runner.perftest.PerftestClient;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The other host of a run between two.
 *
 * @param perftest whether it runs a perftest server, and not rdmabench serve
 * @param assumed whether that follows only from a pasted line and the lack of a token
 */
record PeerChoice(ControlAddress address, boolean perftest, boolean assumed) {

  /**
   * Returns null if no host is named.
   *
   * @param flag the value of --peer
   * @param word the host that follows the test, as in perftest
   */
  static @Nullable PeerChoice of(
      @Nullable String flag, @Nullable String word, boolean perftestFlag, PerftestLine line) {
    if (flag != null && word != null) {
      throw new InvalidInputException(
          "Both \"%s\" and --peer %s name the other host. Give one of them.".formatted(word, flag));
    }
    String host = flag != null ? flag : word;
    if (host == null) {
      return null;
    }
    // rdmabench serve answers nobody who lacks its token.
    boolean assumed =
        !perftestFlag && word != null && line.pasted() && PeerOptions.givenToken().isEmpty();
    boolean perftest = perftestFlag || assumed;
    int port =
        requireNonNullElse(
            line.peerPort(), perftest ? PerftestClient.DEFAULT_PORT : ControlListener.DEFAULT_PORT);
    ControlAddress address = FlagValues.address(host, port);
    if (line.peerPort() != null && address.port() != port) {
      throw new InvalidInputException(
          "Both %s and -p %d name the port. Give one of them.".formatted(host, port));
    }
    return new PeerChoice(address, perftest, assumed);
  }

  /** The answer to a pasted line with no host, which starts perftest's server. */
  static InvalidInputException serverLine(PerftestLine line) {
    return new InvalidInputException(
        """
        With no host at its end, this is the line of perftest's server. Ours takes its settings from the client, so on this host run:
          %s
        Then run the client's line on the other host, with the RDMABENCH_TOKEN that serve prints. To measure from this host, add a host, --hosts or --loopback.\
        """
            .formatted(serveCommand(line)));
  }

  /** Refuses all that a perftest server cannot do, at once. */
  void check(Plan plan, HostPlacement.Direction direction, PerftestLine line) {
    List<String> obstacles = perftest ? PerftestHosts.obstacles(plan, direction) : List.of();
    if (obstacles.isEmpty()) {
      return;
    }
    String subject =
        assumed ? "RDMABENCH_TOKEN is not set, so the peer is taken for a perftest server. " : "";
    throw new InvalidInputException(
        subject
            + obstacles.stream().map("--perftest %s."::formatted).collect(joining("\n"))
            + "\nOr run \"%s\" on the peer, and set RDMABENCH_TOKEN here to what it prints%s."
                .formatted(serveCommand(line), assumed ? "" : ", in place of --perftest"));
  }

  private static String serveCommand(PerftestLine line) {
    return "rdmabench serve"
        + (line.peerPort() == null ? "" : " --listen 0.0.0.0:" + line.peerPort());
  }
}
