/** The commands that read this host and send no traffic. */
@NullMarked
package io.rdmabench.cli.host;

import org.jspecify.annotations.NullMarked;
