"""Launches kernels through the CUDA driver's own calls, and prints the sum of their results.

Usage: driver.py LIBCUDA LIBNVRTC [CUBIN]. It compiles driver.cu with NVRTC. A cubin, plain.cubin or lines.cubin, is
built where capturing cannot see that, as by a compiler that has run earlier.
"""

import ctypes as c
import os
import pathlib
import subprocess
import sys

cuda = c.CDLL(sys.argv[1])
N = 64


class NodeParameters(c.Structure):
    _fields_ = [("function", c.c_void_p), ("sizes", c.c_uint * 7), ("arguments", c.c_void_p), ("rest", c.c_void_p * 3)]


def compiled(*options: bytes) -> bytes:
    nvrtc = c.CDLL(sys.argv[2])
    program, size = c.c_void_p(), c.c_size_t()
    path = pathlib.Path(__file__).with_suffix(".cu")
    source = b'#include "unit.h"\n' + path.read_bytes()
    header, name = c.c_char_p(b"#define UNIT 1"), c.c_char_p(b"unit.h")
    nvrtc.nvrtcCreateProgram(c.byref(program), source, bytes(path), 1, c.byref(header), c.byref(name))
    options += (b"-arch=sm_80", b"-DWIDTH=8")
    assert nvrtc.nvrtcCompileProgram(program, len(options), (c.c_char_p * len(options))(*options)) == 0
    nvrtc.nvrtcGetCUBINSize(program, c.byref(size))
    cubin = c.create_string_buffer(size.value)
    nvrtc.nvrtcGetCUBIN(program, cubin)
    return cubin.raw


def function(name: bytes) -> c.c_void_p:
    handle = c.c_void_p()
    cuda.cuModuleGetFunction(c.byref(handle), module, name)
    return handle


def arguments(*groups: list[int]) -> "c.Array[c.c_void_p]":
    """Each group of offsets into the pool is one argument."""
    values = [(c.c_uint64 * len(group))(*(pool.value + 4 * offset for offset in group)) for group in groups]
    kept.append(values)
    return (c.c_void_p * len(values))(*map(c.addressof, values))


def launch(name: bytes, *groups: list[int]) -> None:
    cuda.cuLaunchKernel(function(name), 1, 1, 1, N, 1, 1, 0, None, arguments(*groups), None)


def cubin() -> bytes:
    if not sys.argv[3:]:
        return compiled()
    if "LD_AUDIT" in os.environ:
        unseen = {name: value for name, value in os.environ.items() if name != "LD_AUDIT"}
        return subprocess.check_output([sys.executable, *sys.argv], env=unseen)
    sys.stdout.buffer.write(compiled(b"-lineinfo") if sys.argv[3] == "lines.cubin" else compiled())
    sys.exit()


image = cubin()
kept: list[object] = []
module, graph, executable, node = c.c_void_p(), c.c_void_p(), c.c_void_p(), c.c_void_p()
pool, bias = c.c_uint64(), c.c_uint64()
host = (c.c_int * (4 * N))(*range(4 * N))
cuda.cuInit(0)
cuda.cuModuleLoadDataEx(c.byref(module), image, 0, None, None)
cuda.cuMemAlloc_v2(c.byref(pool), c.c_size_t(c.sizeof(host)))
cuda.cuMemcpyHtoD_v2(pool, host, c.c_size_t(c.sizeof(host)))
cuda.cuModuleGetGlobal_v2(c.byref(bias), c.byref(c.c_size_t()), module, b"bias")
cuda.cuMemcpyHtoD_v2(bias, c.byref(c.c_int(1000)), c.c_size_t(4))

for _ in range(5):
    launch(b"adds_apart", [2 * N], [N])
launch(b"adds_overlapping", [0], [3])
launch(b"adds_struct", [3 * N, N])

cuda.cuGraphCreate(c.byref(graph), 0)
for name, out, source in ((b"adds_graph_first", N, 0), (b"adds_graph_second", 2 * N, N)):
    given = arguments([out], [source])
    parameters = NodeParameters(function(name), (1, 1, 1, N, 1, 1, 0), c.addressof(given))
    cuda.cuGraphAddKernelNode_v2(c.byref(node), graph, None, c.c_size_t(0), c.byref(parameters))
cuda.cuGraphInstantiateWithFlags(c.byref(executable), graph, c.c_ulonglong(0))
cuda.cuGraphDestroy(graph)
for _ in range(2):
    cuda.cuGraphLaunch(executable, None)

cuda.cuMemcpyDtoH_v2(host, pool, c.c_size_t(c.sizeof(host)))
print(sum(value * (k % 7 + 1) for k, value in enumerate(host)))
