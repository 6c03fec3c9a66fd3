#!/usr/bin/python3
"""Multiplies two matrices with CLBlast, and checks the product with NumPy.

It saves the product in the file that its argument names.
"""

import ctypes
import sys

import numpy as np
import pyopencl as cl  # type: ignore[import]
import pyopencl.array  # type: ignore[import]

SIZE = 128
ROW_MAJOR = 101
NO_TRANSPOSE = 111


def main() -> None:
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    a, b, c = np.random.default_rng(1).random((3, SIZE, SIZE), np.float32)
    matrices = [pyopencl.array.to_device(queue, host) for host in (a, b, c)]
    size = ctypes.c_size_t(SIZE)
    a_place, b_place, c_place = [
        (ctypes.c_void_p(matrix.data.int_ptr), ctypes.c_size_t(0), size)
        for matrix in matrices]
    status = ctypes.CDLL("libclblast.so.1").CLBlastSgemm(
        ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, size, size, size,
        ctypes.c_float(2), *a_place, *b_place, ctypes.c_float(0.5), *c_place,
        ctypes.byref(ctypes.c_void_p(queue.int_ptr)), None)
    assert status == 0, status
    product = matrices[2].get()
    assert np.allclose(product, 2 * a @ b + 0.5 * c, rtol=1e-5)
    np.save(sys.argv[1], product.ravel())


if __name__ == "__main__":
    main()
