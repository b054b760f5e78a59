package io.rdmabench.model.storage;

import io.rdmabench.crds.spec.TargetSpec;
import org.jspecify.annotations.Nullable;

/**
 * A target as a client attached it.
 *
 * @param name as users write it, such as {@code 192.0.2.7:/export}
 * @param sizeBytes the size of the file, or of the part of the device that was used
 * @param wwid a block device's WWID, by which a spec may allow it to be overwritten
 */
public record AttachedTarget(
    TargetSpec.Kind kind, String name, long sizeBytes, @Nullable String wwid) {}
