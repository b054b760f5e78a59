/** The graded table of a run's results, and the report that carries it. */
@NullMarked
package io.rdmabench.model.results;

import org.jspecify.annotations.NullMarked;
