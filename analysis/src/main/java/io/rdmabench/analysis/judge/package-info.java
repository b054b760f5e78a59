/**
 * Reads a run's outcomes once, and says what to measure again, who is to blame and how the run
 * ends.
 */
@NullMarked
package io.rdmabench.analysis.judge;

import org.jspecify.annotations.NullMarked;
