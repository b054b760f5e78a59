/** Reads sysfs, procfs and the kernel log: the PCI bus, NUMA nodes and this process's limits. */
@NullMarked
package io.rdmabench.runner.host.system;

import org.jspecify.annotations.NullMarked;
