/** How documents become bytes, and how users' files become resources. */
@NullMarked
package io.rdmabench.crds.encoding;

import org.jspecify.annotations.NullMarked;
