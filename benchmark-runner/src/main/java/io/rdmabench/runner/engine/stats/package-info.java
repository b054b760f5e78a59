/** Turns what the loops recorded into rates, latency percentiles and a measurement. */
@NullMarked
package io.rdmabench.runner.engine.stats;

import org.jspecify.annotations.NullMarked;
