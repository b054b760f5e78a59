/** What all subcommands share: their streams, exit codes and the version. */
@NullMarked
package io.rdmabench.cli.command;

import org.jspecify.annotations.NullMarked;
