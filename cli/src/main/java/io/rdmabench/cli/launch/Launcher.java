package io.rdmabench.cli.launch;

import io.rdmabench.cli.input.ListedHost;
import java.util.List;
import java.util.Map;

/** A way to run a shell on a host. The shell reads its script from standard input. */
public interface Launcher {
  /** The program on the PATH that does it. */
  String program();

  List<String> arguments(ListedHost host);

  /** Changes the environment that the program inherits. */
  default void prepare(Map<String, String> environment) {}
}
