/** Checks hosts and their counters, and names the likely causes of a slow or failed measurement. */
@NullMarked
package io.rdmabench.analysis.diagnose;

import org.jspecify.annotations.NullMarked;
