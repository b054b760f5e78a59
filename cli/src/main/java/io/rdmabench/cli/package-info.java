/** The rdmabench command. */
@NullMarked
package io.rdmabench.cli;

import org.jspecify.annotations.NullMarked;
