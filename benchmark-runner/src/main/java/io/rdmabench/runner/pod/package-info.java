/** The runner as a pod: all use of Kubernetes is in this package. */
@NullMarked
package io.rdmabench.runner.pod;

import org.jspecify.annotations.NullMarked;
