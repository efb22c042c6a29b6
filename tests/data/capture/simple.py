"""Launches `grow` three times. Each argument names a further thing to do."""

import os
import sys
import time

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void grow(global float* y, float by) { y[get_global_id(0)] += by; }
kernel void append(global int* list, global int* count, global const int* noise)
{ list[atomic_inc(count)] = get_global_id(0) + noise[0]; }
"""

platform = next(p for p in cl.get_platforms() if "Portable" in p.name)
context = cl.Context(platform.get_devices())
queue = cl.CommandQueue(context)
program = cl.Program(context, SOURCE).build()
if "save" in sys.argv:
    open("binary", "wb").write(program.binaries[0])
if "load" in sys.argv:
    program = cl.Program(context, context.devices, [open("binary", "rb").read()]).build()
flags = cl.mem_flags.COPY_HOST_PTR
y = cl.Buffer(context, flags, hostbuf=np.arange(256, dtype="f4"))
for step in range(3):
    program.grow(queue, (256,), None, y, np.float32(step + 1))
queue.finish()
print("grown", flush=True)
if "crash" in sys.argv:
    os.abort()
if "wait" in sys.argv:
    open("waiting", "w").close()
    time.sleep(60)
if "append" in sys.argv:
    buffers = [cl.Buffer(context, flags, hostbuf=np.zeros(size, "i4")) for size in (1 << 21, 1, 1)]
    program.append(queue, (1 << 21,), (64,), *buffers).wait()
