/** Compares a run's table with an earlier run's, or with the baselines of its nodes. */
@NullMarked
package io.rdmabench.analysis.compare;

import org.jspecify.annotations.NullMarked;
