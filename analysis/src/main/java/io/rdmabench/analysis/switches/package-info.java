/** Where a run's ports are cabled, and which links its flows cross. */
@NullMarked
package io.rdmabench.analysis.switches;

import org.jspecify.annotations.NullMarked;
