/** The client's half of perftest's handshake, for a stock ib_write_bw or ib_read_bw server. */
@NullMarked
package io.rdmabench.runner.perftest;

import org.jspecify.annotations.NullMarked;
