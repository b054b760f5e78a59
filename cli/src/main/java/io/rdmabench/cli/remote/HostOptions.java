package io.rdmabench.cli.remote;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.cli.command.CommandException;
import io.rdmabench.cli.command.Installation;
import io.rdmabench.cli.input.HostList;
import io.rdmabench.cli.input.ListedHost;
import io.rdmabench.cli.input.PeerOptions;
import io.rdmabench.cli.launch.Bootstrap;
import io.rdmabench.cli.launch.Launcher;
import io.rdmabench.cli.launch.Release;
import io.rdmabench.cli.launch.SrunLauncher;
import io.rdmabench.cli.launch.SshLauncher;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.store.RunnerOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that name many hosts, and say how to reach them. */
public final class HostOptions {
  /** The flags that a rerun needs again, since a report does not hold them. */
  static final List<String> TO_REPEAT = List.of("--archive", "--fanout", "--peer-timeout");

  private static final int MAX_FANOUT = 1024;

  /** A job may be larger than a run, if only some of its nodes are listed. */
  private static final int MAX_JOB_NODES = 200_000;

  /** These are for this process alone. All other variables of ours are set on each host too. */
  private static final Set<String> NOT_FORWARDED =
      Set.of(RunnerOptions.TOKEN_VARIABLE, "RDMABENCH_JAVA_OPTS");

  @Option(
      names = "--hosts",
      paramLabel = "LIST",
      description = "Hosts to reach with ssh, such as gpu-[01-64],root@filer. It may be repeated.")
  private List<String> lists = List.of();

  @Option(
      names = "--hostfile",
      paramLabel = "FILE",
      description = "The same from a file, such as MPI's. KEY=VALUE after a name is a label.")
  private List<String> files = List.of();

  @Option(
      names = "--slurm",
      description = "The nodes of this Slurm job, or those of them that are listed, through srun.")
  private boolean slurm;

  @Option(
      names = "--archive",
      paramLabel = "FILE",
      description =
          "The release archive for hosts of another architecture. Default: the one beside this"
              + " release's folder.")
  private List<Path> archives = List.of();

  @Option(
      names = "--fanout",
      paramLabel = "COUNT",
      description = "How many connections may be opening at once. Default: ${DEFAULT-VALUE}.")
  private int fanout = 32;

  @Mixin private final PeerOptions peer = new PeerOptions();

  /** Whether any flag names hosts. */
  public boolean isGiven() {
    return slurm || !lists.isEmpty() || !files.isEmpty();
  }

  public Duration peerTimeout() {
    return peer.timeout();
  }

  /** Reads the lists and the release. It calls no host. */
  public RemoteHosts resolve() {
    return resolve(hosts(), slurm);
  }

  /** Whether the flags name hosts, and not only the job. */
  boolean listsHosts() {
    return !lists.isEmpty() || !files.isEmpty();
  }

  boolean asksForSlurm() {
    return slurm;
  }

  List<ListedHost> hosts() {
    List<ListedHost> job =
        slurm
            ? new SrunLauncher(System.getenv(), listsHosts() ? MAX_JOB_NODES : HostList.MAX_HOSTS)
                .nodes()
            : List.of();
    if (slurm && job.isEmpty()) {
      throw new InvalidInputException(
          "--slurm works inside a job, and SLURM_JOB_NODELIST is not set. Start it like: salloc -N"
              + " 4 --exclusive rdmabench run --slurm");
    }
    return listsHosts() ? listed() : job;
  }

  static SrunLauncher job() {
    return new SrunLauncher(System.getenv(), MAX_JOB_NODES);
  }

  RemoteHosts resolve(List<ListedHost> hosts, boolean slurm) {
    if (fanout < 1 || fanout > MAX_FANOUT) {
      throw new InvalidInputException(
          "--fanout", "%d is out of range. Use 1 to %d.".formatted(fanout, MAX_FANOUT));
    }
    SrunLauncher srun = job();
    Set<String> allocated = srun.nodes().stream().map(ListedHost::name).collect(toSet());
    List<String> outside =
        hosts.stream()
            .filter(host -> host.user() != null || !allocated.contains(host.name()))
            .map(ListedHost::destination)
            .toList();
    if (slurm && !outside.isEmpty()) {
      throw new InvalidInputException(
          "This Slurm job has no node %s. List only its nodes, without a user, or leave --slurm out."
              .formatted(Words.list(outside)));
    }
    Launcher launcher =
        slurm || (outside.isEmpty() && Installation.onPath(srun.program()).isPresent())
            ? srun
            : new SshLauncher(peerTimeout());
    Stream.of("setsid", launcher.program()).forEach(HostOptions::requireOnPath);
    var bootstrap =
        new Bootstrap(
            launcher, Release.running(archives), fanout, peerTimeout(), forwardedVariables());
    return new RemoteHosts(hosts, bootstrap, peerTimeout(), launcher.equals(srun));
  }

  private List<ListedHost> listed() {
    var list = new HostList();
    lists.forEach(text -> text.lines().forEach(line -> list.add("--hosts", line)));
    files.forEach(list::addFile);
    if (list.hosts().isEmpty()) {
      throw new InvalidInputException(
          "%s names no host. Write hosts like gpu-[01-64], or one on each line."
              .formatted(files.isEmpty() ? "--hosts" : files.getFirst()));
    }
    return list.hosts();
  }

  private static Map<String, String> forwardedVariables() {
    var variables = new TreeMap<>(System.getenv());
    variables
        .keySet()
        .removeIf(name -> !name.matches("RDMABENCH_\\w+") || NOT_FORWARDED.contains(name));
    return variables;
  }

  static void requireOnPath(String program) {
    if (Installation.onPath(program).isEmpty()) {
      throw new CommandException(
          "%s is not on the PATH, and is needed to reach the hosts. Install it, or add its folder."
              .formatted(program));
    }
  }
}
