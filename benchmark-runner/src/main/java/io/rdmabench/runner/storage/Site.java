package io.rdmabench.runner.storage;

import io.rdmabench.crds.storage.Carrier;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The file or the device that fio works on.
 *
 * @param wwid a block device's
 * @param transport asks the kernel anew each time, since a path may fail over
 */
record Site(
    Path directory,
    String name,
    long sizeBytes,
    @Nullable String wwid,
    Supplier<Carrier> transport) {}
