/** Judges what happened over time in a burn-in, and the pass marks of each port. */
@NullMarked
package io.rdmabench.analysis.burnin;

import org.jspecify.annotations.NullMarked;
