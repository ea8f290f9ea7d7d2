"""The toolkit for fast plugins: cached numba compilation, SIMD, random numbers and threads."""

from wordbench.kernels.jit import Integer, inline, kernel
from wordbench.kernels.threads import run_threads

__all__ = ["Integer", "inline", "kernel", "run_threads"]
