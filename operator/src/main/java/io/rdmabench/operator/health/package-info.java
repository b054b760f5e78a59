/** Keeps the node condition RdmaFaulty, and the taints that keep jobs off. */
@NullMarked
package io.rdmabench.operator.health;

import org.jspecify.annotations.NullMarked;
