/** Connects NVMe-oF and iSER disks, and guards them against activation and unintended writes. */
@NullMarked
package io.rdmabench.runner.storage.block;

import org.jspecify.annotations.NullMarked;
