/** Bounds what a loop has in flight, and how long it waits for a completion. */
@NullMarked
package io.rdmabench.runner.engine.limit;

import org.jspecify.annotations.NullMarked;
