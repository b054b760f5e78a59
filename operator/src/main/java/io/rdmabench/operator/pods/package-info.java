/** Runs the runners as pods: the Kubernetes implementation of the state machine's Runners. */
@NullMarked
package io.rdmabench.operator.pods;

import org.jspecify.annotations.NullMarked;
