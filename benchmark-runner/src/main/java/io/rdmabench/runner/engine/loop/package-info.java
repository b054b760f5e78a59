/** The measured loops and the threads that run them. A loop allocates nothing. */
@NullMarked
package io.rdmabench.runner.engine.loop;

import org.jspecify.annotations.NullMarked;
