/**
 * What Prometheus scrapes. It is read from the resources and the nodes' records, so it survives a
 * restart and goes with them.
 */
@NullMarked
package io.rdmabench.operator.metrics;

import org.jspecify.annotations.NullMarked;
