/** Finds the link between two switches that makes a path slow. */
@NullMarked
package io.rdmabench.analysis.links;

import org.jspecify.annotations.NullMarked;
