/** The runner pod that the chart's values give. The operator creates it, and doctor tries it. */
@NullMarked
package io.rdmabench.analysis.pod;

import org.jspecify.annotations.NullMarked;
