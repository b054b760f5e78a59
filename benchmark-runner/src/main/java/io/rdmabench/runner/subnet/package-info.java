/**
 * Asks an InfiniBand subnet for its switches, cables, routes and counters. Offsets and codes are
 * those of the InfiniBand specification, as rdma-core's libibmad has them.
 */
@NullMarked
package io.rdmabench.runner.subnet;

import org.jspecify.annotations.NullMarked;
