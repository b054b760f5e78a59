/** Runs a benchmark from this process, on one or two hosts and with no cluster. */
@NullMarked
package io.rdmabench.cli.local;

import org.jspecify.annotations.NullMarked;
