/** Shared access to the Kubernetes API: caches, events, and the handling of calls and errors. */
@NullMarked
package io.rdmabench.operator.kube;

import org.jspecify.annotations.NullMarked;
