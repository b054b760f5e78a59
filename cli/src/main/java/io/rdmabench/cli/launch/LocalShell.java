package io.rdmabench.cli.launch;

import io.rdmabench.cli.input.ListedHost;
import io.rdmabench.runner.host.HostReader;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.List;

/**
 * Starts the runner of this machine itself. A node often has no key with which to log in to itself.
 */
record LocalShell() implements Launcher {

  /** Whether the listed host is this machine, and names no other user. */
  static boolean reaches(ListedHost host) {
    String own = new HostReader(SystemFiles.LIVE).hostname().orElse("");
    return host.user() == null && (host.name().equals(own) || own.startsWith(host.name() + "."));
  }

  @Override
  public String program() {
    return "sh";
  }

  @Override
  public List<String> arguments(ListedHost host) {
    return List.of("-s", "rdmabench");
  }
}
