package io.rdmabench.model.storage;

import io.rdmabench.crds.spec.TargetSpec;
import org.jspecify.annotations.Nullable;

/**
 * A target as a client found it.
 *
 * @param name as people write it, such as {@code 192.0.2.7:/export}
 * @param sizeBytes of the file, or of the part of the device that was used
 * @param wwid a block device's world-wide ID, by which a resource may name it as one to overwrite
 */
public record AttachedTarget(
    TargetSpec.Kind kind, String name, long sizeBytes, @Nullable String wwid) {}
