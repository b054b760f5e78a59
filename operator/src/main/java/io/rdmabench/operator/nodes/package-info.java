/** Reads and labels the cluster's nodes, and tracks the pods that hold their devices. */
@NullMarked
package io.rdmabench.operator.nodes;

import org.jspecify.annotations.NullMarked;
