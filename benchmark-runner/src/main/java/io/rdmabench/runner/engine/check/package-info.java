/** Sends messages that differ from one to the next, and checks every byte of each. */
@NullMarked
package io.rdmabench.runner.engine.check;

import org.jspecify.annotations.NullMarked;
