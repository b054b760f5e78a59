/** What the state machine and the runners exchange during a run, and the run's checkpoint. */
@NullMarked
package io.rdmabench.model.protocol;

import org.jspecify.annotations.NullMarked;
