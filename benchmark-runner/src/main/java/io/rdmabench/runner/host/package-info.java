/** Assembles a host's facts: its ports, its platform and the RDMA resources in use. */
@NullMarked
package io.rdmabench.runner.host;

import org.jspecify.annotations.NullMarked;
