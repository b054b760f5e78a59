/**
 * Builds the table of results from a run's outcomes, and checks their validity, thresholds and
 * coverage.
 */
@NullMarked
package io.rdmabench.analysis.results;

import org.jspecify.annotations.NullMarked;
