"""Launches one kernel for each thing that capturing OpenCL has to handle, and prints a sum of all results."""

import pathlib
import tempfile
import threading

import numpy as np
import pyopencl as cl

SOURCE = """
#include "params.h"
kernel void with_struct(global const Particle* in, global float* out, Params p, float2 shift)
{ int i = get_global_id(0); out[i] = GAIN * p.scale * in[i].mass + in[i].id + p.taps[i % 3] + shift.y; }
kernel void sub_buffers(global const float* a, global float* b) { b[get_global_id(0)] += a[get_global_id(0)]; }
kernel void overlapping(global const float* a, global const float* b, global float* c)
{ c[get_global_id(0)] = b[get_global_id(0)] - 2 * a[get_global_id(0) + 512]; }
kernel void same_twice(global float* a, global float* b, global float* none)
{ a[get_global_id(0)] += 1; b[get_global_id(0)] *= none ? 0 : 2; }
kernel void reversed(global float* y, local float* tile)
{
    tile[get_local_id(0)] = y[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    y[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}
kernel void sampled(read_only image2d_t in, sampler_t s, write_only image2d_t out)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, s, convert_float2(at) / 11.0f));
}
kernel void counted(global int* c) { c[get_global_id(0)] += 1; }
kernel void gated(global int* c) { c[get_global_id(0)] += 2; }
"""
HEADER = "typedef struct { char id; double mass; } Particle; typedef struct { float scale; int taps[3]; } Params;"

platform = next(p for p in cl.get_platforms() if "Portable" in p.name)
context = cl.Context(platform.get_devices())
queue = cl.CommandQueue(context)
with tempfile.TemporaryDirectory() as folder:
    pathlib.Path(folder, "params.h").write_text(HEADER)
    program = cl.Program(context, SOURCE).build(f"-I {folder} -D GAIN=3 -cl-mad-enable")


def buffer(array: np.ndarray, flags: int = 0) -> cl.Buffer:
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR | flags, hostbuf=array)


n = 1024
particles = np.zeros(n, np.dtype([("id", "i1"), ("mass", "f8")], align=True))
particles["id"], particles["mass"] = np.arange(n) % 100, np.linspace(0, 1, n)
params = np.array((0.5, [1, -2, 3]), np.dtype([("scale", "f4"), ("taps", "i4", 3)]))
pool, y = buffer(np.arange(4 * n, dtype="f4") % 37), buffer(np.zeros(n, "f4"))
hidden = buffer(particles, cl.mem_flags.HOST_NO_ACCESS)
program.with_struct(queue, (n,), None, hidden, y, params, np.array([0, -0.25], "f4"))
program.sub_buffers(queue, (n,), None, pool[:4 * n], pool[8 * n:12 * n])
program.overlapping(queue, (n,), None, pool[:8 * n], pool[4 * n:8 * n], pool[12 * n:])
program.same_twice(queue, (n - 24,), None, y, y, None, global_offset=(24,))
program.reversed(queue, (n,), (64,), y, cl.LocalMemory(256))

picture = cl.image_from_array(context, (np.arange(8 * 16 * 4) % 251).astype("u1").reshape(8, 16, 4), 4, "r", True)
target = cl.image_from_array(context, np.zeros((8, 16, 4), "f4"), 4, "w")
sampler = cl.Sampler(context, True, cl.addressing_mode.REPEAT, cl.filter_mode.LINEAR)
program.sampled(queue, (16, 8), None, picture, sampler, target)

counts = [buffer(np.zeros(n, "i4")) for _ in range(2)]


def count(into: cl.Buffer) -> None:
    own = cl.CommandQueue(context)
    kernel = cl.Kernel(program, "counted")
    for _ in range(20):
        kernel(own, (n,), None, into)
    own.finish()


threads = [threading.Thread(target=count, args=(into,)) for into in counts]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()

gate = cl.UserEvent(context)
program.gated(queue, (n,), None, counts[0], wait_for=[gate])
gate.set_status(cl.command_execution_status.COMPLETE)

total = 0.0
for memory, kind in ((pool, "f4"), (y, "f4"), (counts[0], "i4"), (counts[1], "i4")):
    values = np.empty(memory.size // 4, kind)
    cl.enqueue_copy(queue, values, memory)
    total += float(values @ (np.arange(values.size) % 7 + 1.0))
print(total)
