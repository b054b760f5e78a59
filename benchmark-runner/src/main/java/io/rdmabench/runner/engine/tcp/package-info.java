/** Measures TCP over the interface of an RDMA port. */
@NullMarked
package io.rdmabench.runner.engine.tcp;

import org.jspecify.annotations.NullMarked;
