/** Chooses the nodes of a run, and explains each node that is left out. */
@NullMarked
package io.rdmabench.analysis.select;

import org.jspecify.annotations.NullMarked;
