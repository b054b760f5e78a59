/**
 * The entry point of the rdmabench command: its list of subcommands, usage errors and completion.
 */
@NullMarked
package io.rdmabench.cli;

import org.jspecify.annotations.NullMarked;
