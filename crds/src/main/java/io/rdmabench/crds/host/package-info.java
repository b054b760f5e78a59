/** Facts that a runner reads from its host. What could not be read is absent, never zero. */
@NullMarked
package io.rdmabench.crds.host;

import org.jspecify.annotations.NullMarked;
