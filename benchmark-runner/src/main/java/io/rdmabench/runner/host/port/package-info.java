/** Reads an RDMA port's attributes, network interfaces and counters. */
@NullMarked
package io.rdmabench.runner.host.port;

import org.jspecify.annotations.NullMarked;
