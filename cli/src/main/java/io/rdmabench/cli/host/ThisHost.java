package io.rdmabench.cli.host;

import io.rdmabench.model.host.Host;
import io.rdmabench.runner.host.HostReader;
import io.rdmabench.runner.host.system.SystemFiles;

/** Reads the host that the command runs on. */
public final class ThisHost {
  private ThisHost() {}

  public static Host read() {
    return new HostReader(SystemFiles.LIVE).read(name());
  }

  public static String name() {
    return new HostReader(SystemFiles.LIVE).hostname().orElse("localhost");
  }
}
