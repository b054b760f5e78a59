/** Assigns each node's ports to rails, and works out what each should be able to carry. */
@NullMarked
package io.rdmabench.analysis.fabric;

import org.jspecify.annotations.NullMarked;
