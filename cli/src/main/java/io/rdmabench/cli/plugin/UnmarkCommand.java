package io.rdmabench.cli.plugin;

import io.rdmabench.cli.cluster.MarkRemover;
import io.rdmabench.model.input.InvalidInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Removes the marks that the operator may no longer keep on nodes. */
@Command(
    name = "unmark-nodes",
    description =
        "Removes the operator's taints or its condition from all nodes, as the chart's hooks do.")
public class UnmarkCommand extends ClusterCommand {
  @Option(names = "--taints", description = "Removes its taints.")
  private boolean taints;

  @Option(
      names = "--conditions",
      description = "Removes the condition RdmaFaulty, and the record behind it.")
  private boolean conditions;

  @Override
  int execute() throws InterruptedException {
    if (!taints && !conditions) {
      throw new InvalidInputException("Say what to remove: --taints, --conditions or both.");
    }
    return unmark();
  }

  final int unmark() throws InterruptedException {
    if (taints || conditions) {
      new MarkRemover(client(), out()::println).remove(taints, conditions);
    }
    return 0;
  }
}
