/**
 * Runs a host's storage steps: attaches the target, runs fio while counting RDMA traffic, and
 * cleans up.
 */
@NullMarked
package io.rdmabench.runner.storage;

import org.jspecify.annotations.NullMarked;
