/** Runs one endpoint of one measurement: set-up, warm-up, the timed pass and the payload check. */
@NullMarked
package io.rdmabench.runner.engine;

import org.jspecify.annotations.NullMarked;
