/** The reasons that a finding can have, and what it can be about. */
@NullMarked
package io.rdmabench.analysis.findings;

import org.jspecify.annotations.NullMarked;
