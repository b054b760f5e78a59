/** The two roles of a runner towards another: calling it to carry out a step, and answering. */
@NullMarked
package io.rdmabench.runner.peer;

import org.jspecify.annotations.NullMarked;
