/**
 * Starts a runner on another host, through ssh or srun, and copies the release there if need be.
 */
@NullMarked
package io.rdmabench.cli.launch;

import org.jspecify.annotations.NullMarked;
