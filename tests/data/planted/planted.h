// Kernels with one planted cause of slowness each, which FIXED=1 takes away. A comment names the cause at the
// line that a finding must point to. n is side × side; `in` and `out` have 4 n elements, and `order` has n.
#define SIDE (1 << BITS)

KERNEL(transposed_store)
{
    int x = FIXED ? ID_Y : ID, y = FIXED ? ID : ID_Y;
    out[x * SIDE + y] = x - y; // uncoalesced
}

KERNEL(transposed_load)
{
    int x = ID, y = ID_Y;
    float value = in[FIXED ? y * SIDE + x : x * SIDE + y]; // uncoalesced
    out[y * SIDE + x] = value + 1;
}

KERNEL(one_field)
{
    float mass = in[FIXED ? ID : 4 * ID]; // uncoalesced
    out[ID] = mass * mass;
}

KERNEL(own_chunk)
{
    float total = 0;
    for (int k = 0; k < 16; ++k)
        total += in[FIXED ? k * ITEMS + ID : ID * 16 + k]; // uncoalesced
    out[ID] = total;
}

KERNEL(gather)
{
    int index = FIXED ? ID + (order[ID] < 0) : order[ID];
    float value = in[index]; // uncoalesced
    out[ID] = value;
}

KERNEL(scatter)
{
    int index = FIXED ? ID + (order[ID] < 0) : order[ID];
    out[index] = 1; // uncoalesced
}

KERNEL(unpadded_tile)
{
    SHARED float tile[32][32 + FIXED];
    for (int row = LANE_Y; row < 32; row += 8)
        tile[row][LANE] = row + LANE * in[0];
    SYNC;
    float total = 0;
    for (int column = 0; column < 32; ++column)
        total += tile[LANE][(column + LANE_Y) & 31]; // bank-conflict
    out[ID_Y * SIDE + ID] = total;
}

KERNEL(own_row)
{
    SHARED float rows[256 * 16];
    for (int k = 0; k < 16; ++k)
        rows[FIXED ? k * 256 + LANE : LANE * 16 + (k ^ (n & 7))] = in[ID] + k; // bank-conflict
    SYNC;
    out[ID] = rows[(LANE + 256 * (n & 15)) ^ 1];
}

KERNEL(wide_table)
{
    SHARED float table[2048];
    for (int k = LANE; k < 2048; k += 256)
        table[k] = k;
    SYNC;
    float total = in[ID];
    for (int k = 0; k < 24; ++k)
        total += table[((FIXED ? LANE : LANE * 8) + k * 41) & 2047]; // bank-conflict
    out[ID] = total;
}

KERNEL(odd_and_even)
{
    float x = in[ID];
    if ((FIXED ? ID / 32 : ID) % 2) { // divergence
        for (int k = 0; k < 200; ++k)
            x = x * x * 0.5f + 0.1f;
    } else {
        for (int k = 0; k < 200; ++k)
            x = (0.9f - x) * x + 0.2f;
    }
    out[ID] = x;
}

KERNEL(rare_work)
{
    float x = in[ID];
    if ((FIXED ? ID / 256 : ID) % 8 == 0) { // divergence
        for (int k = 0; k < 400; ++k)
            x = x * x * 0.5f + 0.1f;
    }
    out[ID] = x;
}

KERNEL(uneven_loop)
{
    float x = in[ID];
    int turn = (FIXED ? ID / 32 : ID) % 32;
    for (int k = 0; k < turn * turn; ++k) // divergence
        x = x * x * 0.5f + 0.1f;
    out[ID] = x;
}

KERNEL(one_counter)
{
    COUNT(FIXED ? ID % 4096 : order[ID] < 0, order[ID] & 3); // atomic-contention
}

KERNEL(few_bins)
{
    int bin = order[ID] & 3;
    COUNT(FIXED ? ID % 4096 + (bin > 3) : bin, 1); // atomic-contention
}

KERNEL(shared_total)
{
    SHARED int totals[256];
    totals[LANE] = 0;
    SYNC;
    for (int k = 0; k < 16; ++k)
        COUNT_SHARED(&totals[FIXED ? LANE : order[ID] < 0], k + LANE); // atomic-contention
    SYNC;
    out[ID] = totals[LANE];
}

KERNEL(double_constant)
{
    float x = in[ID];
    for (int k = 0; k < 64; ++k)
#if FIXED
        x = x * 0.99f + 0.01f;
#else
        x = x * 0.99 + 0.01; // fp64
#endif
    out[ID] = x;
}

#if FIXED
typedef float Real;
#else
typedef double Real;
#endif

KERNEL(double_variable)
{
    Real x = in[ID];
    for (int k = 0; k < 128; ++k)
        x = x * x * 0.5f + 0.1f; // fp64
    out[ID] = x;
}

KERNEL(few_groups) // small-grid
{
    for (int i = ID; i < n; i += ITEMS)
        out[i] = 2 * in[i];
}

KERNEL(one_group_sums) // small-grid
{
    float total = 0;
    for (int i = ID; i < 4 * n; i += ITEMS)
        total += in[i];
    out[ID] = total;
}

KERNEL(tiny_groups) // occupancy
{
    out[ID] = 2 * in[ID];
}

KERNEL(large_scratch)
{
    SHARED int scratch[FIXED ? 128 : 12000]; // occupancy
    int at = ID;
    for (int k = 0; k < 8; ++k)
        at = (at + 4096 + (order[at] < 0)) & (n - 1);
    scratch[LANE] = at;
    SYNC;
    out[ID] = scratch[127 - LANE + (n & 1) * 11000];
}
