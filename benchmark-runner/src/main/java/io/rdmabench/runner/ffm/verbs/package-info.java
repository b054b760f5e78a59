/** Bindings of libibverbs and librdmacm: devices, queues and memory regions. */
@NullMarked
package io.rdmabench.runner.ffm.verbs;

import org.jspecify.annotations.NullMarked;
