package io.rdmabench.cli.launch;

import io.rdmabench.cli.input.ListedHost;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Reaches a host through the user's own ssh, with their config. It sets no option that bears on
 * host keys or on who logs in.
 */
public record SshLauncher(Duration peerTimeout) implements Launcher {
  @Override
  public String program() {
    return "ssh";
  }

  @Override
  public List<String> arguments(ListedHost host) {
    var arguments = new ArrayList<>(List.of("-T", "-x"));
    for (String option :
        List.of(
            "BatchMode=yes",
            // As scp does, it leaves out what a config sets up for an interactive login.
            "ClearAllForwardings=yes",
            "RemoteCommand=none",
            // With these, ssh gives up on a host that hangs even if this process has been killed.
            "ConnectTimeout=" + Math.max(1, peerTimeout.toSeconds() * 3 / 4),
            "ServerAliveInterval=" + peerTimeout.toSeconds())) {
      Collections.addAll(arguments, "-o", option);
    }
    // The login shell may be csh or fish, which read this command as sh does.
    Collections.addAll(arguments, "--", host.destination(), "exec sh -s rdmabench");
    return arguments;
  }

  /**
   * BatchMode does not reach the ssh to a jump host, which could open a window to ask for a
   * password.
   */
  @Override
  public void prepare(Map<String, String> environment) {
    environment.put("SSH_ASKPASS_REQUIRE", "never");
  }
}
