/** The runner that ssh or srun starts. It takes its orders from standard input. */
@NullMarked
package io.rdmabench.runner.stdio;

import org.jspecify.annotations.NullMarked;
