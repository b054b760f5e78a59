package io.rdmabench.runner.storage.common;

import io.rdmabench.model.host.StorageTransport;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The file or block device that fio reads and writes.
 *
 * @param wwid present only for a block device
 * @param transport reads the kernel's current state on each call, because a path may fail over
 */
public record FioFile(
    Path directory,
    String name,
    long sizeBytes,
    @Nullable String wwid,
    Supplier<StorageTransport> transport) {}
