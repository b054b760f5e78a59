/** Reads and writes benchmarks in a cluster, with the user's own credentials. */
@NullMarked
package io.rdmabench.cli.cluster;

import org.jspecify.annotations.NullMarked;
