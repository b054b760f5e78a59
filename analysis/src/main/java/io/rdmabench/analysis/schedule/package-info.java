/** Who meets whom in which round. */
@NullMarked
package io.rdmabench.analysis.schedule;

import org.jspecify.annotations.NullMarked;
