/** Turns a pasted perftest command line into rdmabench's own flags. */
@NullMarked
package io.rdmabench.cli.perftest;

import org.jspecify.annotations.NullMarked;
