/** Learns what lies beyond an Ethernet port: its module, its switch, and the routers on a path. */
@NullMarked
package io.rdmabench.runner.host.ethernet;

import org.jspecify.annotations.NullMarked;
