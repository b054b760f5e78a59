/** Bindings of the CUDA driver API and the ROCm runtime, for buffers in GPU memory. */
@NullMarked
package io.rdmabench.runner.ffm.gpu;

import org.jspecify.annotations.NullMarked;
