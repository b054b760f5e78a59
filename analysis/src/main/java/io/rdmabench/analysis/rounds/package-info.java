/** Turns the plan's traffic patterns into rounds of port pairs. */
@NullMarked
package io.rdmabench.analysis.rounds;

import org.jspecify.annotations.NullMarked;
