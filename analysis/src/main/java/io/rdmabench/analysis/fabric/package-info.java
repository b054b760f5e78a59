/**
 * Chooses each node's ports from what its runner reported, and says what they should be able to do.
 */
@NullMarked
package io.rdmabench.analysis.fabric;

import org.jspecify.annotations.NullMarked;
