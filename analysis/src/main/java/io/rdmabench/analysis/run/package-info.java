/**
 * The run's state machine, and the driver that applies its actions through Runners and RunStore.
 */
@NullMarked
package io.rdmabench.analysis.run;

import org.jspecify.annotations.NullMarked;
