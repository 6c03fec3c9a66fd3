#!/usr/bin/python3
"""An ordinary pyopencl program, which checks its results against NumPy's.

It prints whether its kernel came from pyopencl's cache of binaries, and
saves that kernel's output in the file that its argument names.
"""

import sys

import numpy as np
import pyopencl as cl  # type: ignore[import]
import pyopencl.array  # type: ignore[import]

ITEMS = 256
DEPTH = 48

# Every value is loaded before any is stored, so it wants many registers.
SOURCE = """
kernel void reverse(volatile global const float* in,
                    volatile global float* out, float gain) {
  size_t first = get_global_id(0) * DEPTH;
  float kept[DEPTH];
  #pragma unroll
  for (int i = 0; i < DEPTH; ++i) kept[i] = in[first + i];
  #pragma unroll
  for (int i = 0; i < DEPTH; ++i) out[first + i] = gain * kept[DEPTH - 1 - i];
}
"""


def main() -> None:
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    values = np.arange(ITEMS * DEPTH, dtype=np.float32).reshape(ITEMS, DEPTH)
    source = pyopencl.array.to_device(queue, values)
    result = pyopencl.array.zeros_like(source)

    program = cl.Program(queue.context, SOURCE).build([f"-DDEPTH={DEPTH}"])
    _, was_cached, _ = program._build_duration_info
    print("cached" if was_cached else "compiled")
    program.reverse(queue, (ITEMS,), None, source.data, result.data,
                    np.float32(0.5))
    assert np.array_equal(result.get(), 0.5 * values[:, ::-1])
    np.save(sys.argv[1], result.get().ravel())

    # These use pyopencl's own kernels, which include its headers.
    counts = pyopencl.array.arange(queue, 1000, dtype=np.int32)
    assert pyopencl.array.sum(2 * counts + 1).get() == 1000 * 1000


if __name__ == "__main__":
    main()
