/**
 * What the formats say of the findings: the faulty parts, what was covered, and what to do next.
 */
@NullMarked
package io.rdmabench.report.findings;

import org.jspecify.annotations.NullMarked;
