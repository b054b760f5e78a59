/** Runs a benchmark, an inspection or a count of resources on many hosts, with no cluster. */
@NullMarked
package io.rdmabench.cli.remote;

import org.jspecify.annotations.NullMarked;
