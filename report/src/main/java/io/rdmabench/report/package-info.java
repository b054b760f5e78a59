/**
 * A report in each of its formats. Formats show the judge's figures and grades, and derive none of
 * their own.
 */
@NullMarked
package io.rdmabench.report;

import org.jspecify.annotations.NullMarked;
