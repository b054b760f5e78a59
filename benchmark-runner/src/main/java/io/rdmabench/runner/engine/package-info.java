/**
 * Measures one workload on one end of a pair. Everything is built before the clock starts, and a
 * timed loop allocates nothing.
 */
@NullMarked
package io.rdmabench.runner.engine;

import org.jspecify.annotations.NullMarked;
