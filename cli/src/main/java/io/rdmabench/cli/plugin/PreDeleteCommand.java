package io.rdmabench.cli.plugin;

import io.rdmabench.cli.cluster.PreDeleteHook;
import io.rdmabench.model.input.InvalidInputException;
import picocli.CommandLine.Command;

/** The chart's pre-delete hook. */
@Command(
    name = "pre-delete",
    hidden = true,
    description = "Ends all benchmarks and stops the operator. helm uninstall runs it.")
public final class PreDeleteCommand extends UnmarkCommand {
  @Override
  int execute() throws InterruptedException {
    String namespace =
        kube.namespace()
            .orElseThrow(() -> new InvalidInputException("Name the chart's namespace with -n."));
    new PreDeleteHook(client(), namespace, out()::println).run();
    // The operator has stopped, and cannot set them again.
    return unmark();
  }
}
