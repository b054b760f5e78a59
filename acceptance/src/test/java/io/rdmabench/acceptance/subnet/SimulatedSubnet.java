package io.rdmabench.acceptance.subnet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.awaitility.Awaitility.await;

import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.PacedDevice;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An InfiniBand subnet in ibsim, with opensm on request. It needs no root. Its programs meet on
 * local sockets whose name no other subnet has.
 */
public final class SimulatedSubnet implements AutoCloseable {
  /** What libibumad calls the one device of a simulated host. */
  private static final String DEVICE = "ibsim0";

  private static final Path TOOLS =
      Path.of(Command.of(Command.ROOT.resolve("scripts/ibsim-dir")).run().ok().strip());
  private static final Path LIBRARIES = TOOLS.resolve("usr/lib/x86_64-linux-gnu");
  private static final Path CLIENT_LIBRARIES = TOOLS.resolve("client");
  private static final String VERBOSITY_REPLY = "simulator verbose level is";

  private final String socketName = "rdmabench-" + UUID.randomUUID();
  private final Path folder;
  private final Process simulator;
  private Command.Running manager;

  /** The fabric is in the form that ibnetdiscover prints. Logs and caches go to the folder. */
  public SimulatedSubnet(Path folder, String fabric) throws IOException {
    this.folder = folder;
    Path file = Files.writeString(folder.resolve("fabric.net"), fabric);
    var builder =
        new ProcessBuilder(debianProgram("bin/ibsim", "-s", file.toString()))
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("ibsim.log").toFile());
    builder.environment().put("IBSIM_SOCKNAME", socketName);
    simulator = builder.start();
    try {
      console("Verbose 0");
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** With opensm on that host, after its first sweep. It sweeps again only after a trap. */
  public static SimulatedSubnet managedFrom(String host, Path folder, String fabric)
      throws IOException {
    var subnet = new SimulatedSubnet(folder, fabric);
    try {
      subnet.startManager(host);
    } catch (RuntimeException e) {
      subnet.close();
      throw e;
    }
    return subnet;
  }

  private void startManager(String host) {
    manager =
        tool(host, "opensm", "--erase_log_file", "--debug=2", "--sweep=0")
            .with("--log_file", folder.resolve("opensm.log"))
            .env("OSM_CACHE_DIR", folder)
            .env("OSM_TMP_DIR", folder)
            .start();
    awaitThat("the subnet is up", () -> count("opensm.log", "SUBNET UP") > 0);
  }

  /** The switches keep their LIDs and their tables. */
  public void stopManager() {
    if (manager != null) {
      manager.close();
    }
  }

  /** Has a program run as if on one of the hosts, which is named by its ID in the fabric. */
  public Command on(String host, Command command) {
    // The preload comes with its libraries, which leaves LD_LIBRARY_PATH to the paced device.
    return command
        .directory(folder)
        .env("IBSIM_SOCKNAME", socketName)
        .env("SIM_HOST", host)
        .env(
            "LD_PRELOAD",
            "%1$s/libumad2sim.so %1$s/libibumad.so.3 %1$s/libibmad.so.5"
                .formatted(CLIENT_LIBRARIES));
  }

  /** The same, with a paced device that has the name, the GUID and the LID of the host's port. */
  public Command withPacedDeviceOn(String host, Command command) {
    String port = tool(host, "ibstat", DEVICE, "1").run().ok();
    return on(host, PacedDevice.under(command))
        .env("PACED_NAME", DEVICE)
        .env("PACED_GUID", valueIn(port, "Port GUID"))
        .env("PACED_LID", valueIn(port, "Base lid"));
  }

  /** One of the InfiniBand diagnostics, such as ibtracert. */
  public Command tool(String host, String name, String... arguments) {
    return on(host, Command.of(debianProgram("sbin/" + name, arguments).toArray()));
  }

  /** Pulls a cable, and waits until opensm has routed around it. */
  public void unlink(String node, int port) {
    long sweeps = count("opensm.log", "SUBNET UP");
    console("Unlink \"%s\"[%d]".formatted(node, port));
    awaitThat("opensm has swept", () -> count("opensm.log", "SUBNET UP") > sweeps);
  }

  /** Has a node drop each query, as it does when the M_Key is wrong. */
  public void silence(String node) {
    console("Error \"%s\" 100".formatted(node));
  }

  /** The counter is named as perfquery prints it, such as SymbolErrorCounter. */
  public void setCounter(String node, int port, String counter, long value) {
    console("PerformanceSet \"%s\"[%d] PortCounters.%s=%d".formatted(node, port, counter, value));
  }

  /** Returns the method of each datagram that reached the simulator during this work. Get is 1. */
  public List<Integer> methodsSentBy(Runnable work) {
    console("Verbose 3");
    int start = read("ibsim.log").length();
    work.run();
    console("Verbose 0");
    return Pattern.compile("--- packet ---\n\\w{4} \\w\\w(\\w\\w)")
        .matcher(read("ibsim.log").substring(start))
        .results()
        .map(header -> Integer.parseInt(header.group(1), 16))
        .toList();
  }

  @Override
  public void close() {
    stopManager();
    simulator.destroyForcibly().onExit().join();
  }

  /** Not every command has a reply, so one that has follows it. */
  private void console(String command) {
    long replies = count("ibsim.log", VERBOSITY_REPLY) + (command.startsWith("Verbose") ? 1 : 0);
    try {
      simulator.outputWriter().append(command).append("\nVerbose\n").flush();
    } catch (IOException e) {
      throw new UncheckedIOException(read("ibsim.log"), e);
    }
    awaitThat("ibsim has done " + command, () -> count("ibsim.log", VERBOSITY_REPLY) > replies);
  }

  /** Debian 13's programs may need a newer C library than this machine has. */
  private static List<String> debianProgram(String path, String... arguments) {
    return Stream.concat(
            Stream.of(
                LIBRARIES + "/ld-linux-x86-64.so.2",
                "--library-path",
                LIBRARIES.toString(),
                TOOLS + "/usr/" + path),
            Stream.of(arguments))
        .toList();
  }

  private static String valueIn(String output, String label) {
    return Pattern.compile(label + ": (\\w+)")
        .matcher(output)
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }

  private long count(String log, String text) {
    return read(log).lines().filter(line -> line.contains(text)).count();
  }

  private String read(String log) {
    try {
      return Files.exists(folder.resolve(log))
          ? Files.readString(folder.resolve(log), ISO_8859_1)
          : "";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void awaitThat(String what, Callable<Boolean> condition) {
    await(what).atMost(Duration.ofMinutes(3)).pollInterval(Duration.ofMillis(20)).until(condition);
  }
}
