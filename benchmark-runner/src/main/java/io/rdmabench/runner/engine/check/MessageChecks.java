package io.rdmabench.runner.engine.check;

import io.rdmabench.crds.spec.Operation;
import io.rdmabench.model.workload.CheckedLayout;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.VerbsConnection;
import io.rdmabench.runner.engine.setup.VerbsResources;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.engine.setup.WorkerQueues;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;

/** What the workers of one endpoint share in a test that checks every message. */
public final class MessageChecks {
  private final WorkRequestBuilder builder;
  private final MessagePattern pattern;
  private final CheckCounts counts;
  private final CountsAddress peerCounts;
  private final AtomicLong intact = new AtomicLong();

  /** Where an end counts the messages that it has checked. */
  public record CountsAddress(long address, int rkey) {}

  /** Fills the source, and exchanges the address of the counts with the peer. */
  public MessageChecks(
      VerbsConnection connection, EndpointTask task, UnaryOperator<CountsAddress> exchange) {
    builder = new WorkRequestBuilder(connection, task);
    VerbsResources local = connection.local();
    pattern = new MessagePattern(local.scope(), connection.payloadSeed());
    if (task.forPeer().hasSink()) {
      pattern.fill(local.buffer(), new CheckedLayout(task.workload()).sourceBytes());
    }
    counts = new CheckCounts(local, task.workload().queuePairs());
    peerCounts = exchange.apply(counts.address());
  }

  public CheckedInitiator newInitiator(WorkerQueues queues) {
    return builder.task().settings().operation() == Operation.Read
        ? new CheckedReader(queues, builder, newRings(queues))
        : new CheckedSender(queues, builder, counts, peerCounts);
  }

  public CheckingReceiver newReceiver(WorkerQueues queues) {
    return new CheckingReceiver(queues, builder, newRings(queues), counts);
  }

  private SinkRings newRings(WorkerQueues queues) {
    return new SinkRings(queues, builder, pattern, intact);
  }
}
