// Waits for a number of the multiprocessor's own clock cycles.
__global__ void count_cycles(unsigned* done, unsigned cycles)
{
    const long long start = clock64();
    long long waited = 0;
    while (waited < cycles)
        waited = clock64() - start;
    *done = waited >= cycles;
}
