package io.rdmabench.runner.storage.common;

import io.rdmabench.model.host.StorageTransport;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The file or the device that fio works on.
 *
 * @param wwid a block device's
 * @param transport asks the kernel anew each time, since a path may fail over
 */
public record FioFile(
    Path directory,
    String name,
    long sizeBytes,
    @Nullable String wwid,
    Supplier<StorageTransport> transport) {}
