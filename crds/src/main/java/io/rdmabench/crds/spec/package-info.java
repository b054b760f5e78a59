/**
 * What a user asks for. Quantities stay as they were typed, so that no stored resource can fail to
 * load; the planner parses them.
 */
@NullMarked
package io.rdmabench.crds.spec;

import org.jspecify.annotations.NullMarked;
