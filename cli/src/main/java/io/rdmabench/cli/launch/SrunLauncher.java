package io.rdmabench.cli.launch;

import io.rdmabench.cli.input.HostList;
import io.rdmabench.cli.input.ListedHost;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Reaches each node of this Slurm job through a job step of its own. In one step for all, a node
 * that hangs would hold up the input of the others.
 */
public final class SrunLauncher implements Launcher {
  private static final String NODE_LIST = "SLURM_JOB_NODELIST";

  /** What finds the job and its controller. */
  private static final Pattern KEPT =
      Pattern.compile(
          "SLURM_(JOB_.*|JOBID|NODELIST|NNODES|HET_SIZE|CONF.*|JWT|SACK_.*|CLUSTER.*|WORKING_CLUSTER)");

  private final HostList nodes;

  /** In a heterogeneous job, the component that each node is in. */
  private final Map<String, Integer> components = new HashMap<>();

  /** Reads the job from the environment. Outside a job it has no nodes. */
  public SrunLauncher(Map<String, String> environment, int maxNodes) {
    nodes = new HostList(maxNodes);
    for (int component = 0;
        environment.containsKey(NODE_LIST + "_HET_GROUP_" + component);
        component++) {
      String variable = NODE_LIST + "_HET_GROUP_" + component;
      for (ListedHost node : nodes.add(variable, environment.getOrDefault(variable, "")).hosts()) {
        components.putIfAbsent(node.name(), component);
      }
    }
    nodes.add(
        NODE_LIST,
        environment.getOrDefault(NODE_LIST, environment.getOrDefault("SLURM_NODELIST", "")));
  }

  public List<ListedHost> nodes() {
    return nodes.hosts();
  }

  @Override
  public String program() {
    return "srun";
  }

  @Override
  public List<String> arguments(ListedHost host) {
    var arguments =
        new ArrayList<>(
            List.of(
                "--nodes=1",
                "--ntasks=1",
                "--nodelist=" + host.name(),
                // The step gets all that the job has on the node, even beside the step that we run
                // in.
                "--overlap",
                "--whole",
                "--cpu-bind=none",
                "--mpi=none",
                "--chdir=/",
                "--job-name=rdmabench"));
    if (components.containsKey(host.name())) {
      arguments.add("--het-group=" + components.get(host.name()));
    }
    Collections.addAll(arguments, "/bin/sh", "-s", "rdmabench");
    return arguments;
  }

  /**
   * srun takes options from the job's variables, such as its tasks and GPUs for all nodes together,
   * which one node does not have. Where the user's own login arrived means nothing on a node. Those
   * of our variables that are meant for it travel in the script.
   */
  @Override
  public void prepare(Map<String, String> environment) {
    environment
        .keySet()
        .removeIf(
            name ->
                name.matches("SSH_CONNECTION|RDMABENCH_.*")
                    || (name.matches("(SLURM|SRUN)_.*") && !KEPT.matcher(name).matches()));
  }
}
