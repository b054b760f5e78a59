package io.rdmabench.acceptance.ethernet;

import io.rdmabench.acceptance.Command;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.UUID;

/** Network namespaces of one test. They have no link to this machine's network. */
public final class Namespaces implements AutoCloseable {
  private final String prefix = "rdmabench-" + UUID.randomUUID().toString().substring(0, 8) + "-";
  private final Set<String> names = new LinkedHashSet<>();

  /** A command in a namespace, which is made when it is first named. */
  public Command in(String name, Object... words) {
    return Command.of("ip", "netns", "exec", namespace(name)).with(words);
  }

  public String shell(String name, String script, Object... values) {
    return in(name, "sh", "-ec", script, "sh").with(values).run().ok();
  }

  public void cable(String one, String itsPort, String other, String otherPort) {
    shell(
        one,
        "ip link add name $1 up type veth peer name $2 netns $3; ip -netns $3 link set dev $2 up",
        itsPort,
        otherPort,
        namespace(other));
  }

  /** The words that run a test's class, with this JVM's class path. */
  static Object[] java(Class<?> main) {
    return Command.javaWords(main, "-XX:TieredStopAtLevel=1");
  }

  /** The words before a command that is to have no privilege on the network. */
  static Object[] withoutCapabilities() {
    return new Object[] {"setpriv", "--bounding-set=-net_raw,-net_admin"};
  }

  private String namespace(String name) {
    if (names.add(name)) {
      Command.of("ip", "netns", "add", prefix + name).run().ok();
      shell(name, "echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad; ip link set lo up");
    }
    return prefix + name;
  }

  @Override
  public void close() {
    names.forEach(name -> Command.of("ip", "netns", "delete", prefix + name).run().ok());
  }
}
