/** The Kubernetes operator: it observes a run, asks the analysis what to do next, and does it. */
@NullMarked
package io.rdmabench.operator;

import org.jspecify.annotations.NullMarked;
