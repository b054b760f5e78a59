package io.rdmabench.runner.engine.setup;

import io.rdmabench.model.host.Gid;
import io.rdmabench.runner.ffm.verbs.QueuePair.QpAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one end must know about the other in order to connect to it and reach its buffer.
 *
 * @param gid absent within one InfiniBand subnet
 */
public record ConnectionInfo(
    int lid,
    @Nullable Gid gid,
    int mtuBytes,
    int outstandingReads,
    List<QpAddress> queuePairs,
    long address,
    int rkey) {}
