/** The custom resource, from which the CRD is generated. */
@NullMarked
package io.rdmabench.crds;

import org.jspecify.annotations.NullMarked;
