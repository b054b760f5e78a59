/** What the operator and the runners tell each other during a run. */
@NullMarked
package io.rdmabench.crds.run;

import org.jspecify.annotations.NullMarked;
