// Waits for a number of the compute unit's own clock cycles. Only NVIDIA's compiler takes this.
long cycle()
{
    long now;
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(now));
    return now;
}

__kernel void count_cycles(__global uint* done, uint cycles)
{
    const long start = cycle();
    long waited = 0;
    while (waited < cycles)
        waited = cycle() - start;
    *done = waited >= cycles;
}
