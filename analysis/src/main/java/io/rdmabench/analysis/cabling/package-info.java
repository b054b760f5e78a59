/** Checks the links and the cabling of a topology, with no traffic. */
@NullMarked
package io.rdmabench.analysis.cabling;

import org.jspecify.annotations.NullMarked;
