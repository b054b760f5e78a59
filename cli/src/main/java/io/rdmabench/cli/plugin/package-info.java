/** The commands that act on a cluster, which make up the kubectl plugin. */
@NullMarked
package io.rdmabench.cli.plugin;

import org.jspecify.annotations.NullMarked;
