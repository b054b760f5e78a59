/** Reconciles each RdmaBenchmark, from the queue to its verdict. */
@NullMarked
package io.rdmabench.operator.benchmark;

import org.jspecify.annotations.NullMarked;
