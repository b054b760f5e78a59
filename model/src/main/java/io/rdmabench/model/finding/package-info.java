/** The catalogue of findings: each reason, and what a finding can be about. */
@NullMarked
package io.rdmabench.model.finding;

import org.jspecify.annotations.NullMarked;
