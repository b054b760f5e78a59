/** Decides when a benchmark may take its nodes. */
@NullMarked
package io.rdmabench.operator.queue;

import org.jspecify.annotations.NullMarked;
