/** Linux system calls that Java has no API for: netlink, ioctls and /dev/kmsg. */
@NullMarked
package io.rdmabench.runner.ffm.linux;

import org.jspecify.annotations.NullMarked;
