/** Builds and writes the operator's part of a benchmark's status. */
@NullMarked
package io.rdmabench.operator.status;

import org.jspecify.annotations.NullMarked;
