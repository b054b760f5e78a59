/**
 * The custom resources, from which the CRDs are generated. Their records need no JsonInclude, since
 * Fabric8's mapper and ours both omit null fields.
 */
@NullMarked
package io.rdmabench.crds;

import org.jspecify.annotations.NullMarked;
