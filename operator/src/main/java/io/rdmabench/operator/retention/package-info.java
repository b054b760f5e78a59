/** Decides when a benchmark that has ended is deleted. */
@NullMarked
package io.rdmabench.operator.retention;

import org.jspecify.annotations.NullMarked;
