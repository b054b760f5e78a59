/** Which nodes have a proved fault, and which of them jobs are kept off. */
@NullMarked
package io.rdmabench.analysis.health;

import org.jspecify.annotations.NullMarked;
