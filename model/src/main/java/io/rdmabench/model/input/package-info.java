/** Reads resource files, and checks a spec against the CRD's schema. */
@NullMarked
package io.rdmabench.model.input;

import org.jspecify.annotations.NullMarked;
