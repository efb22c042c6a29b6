// Each vertex at the present depth gives the next depth to its neighbours that have none.
__kernel void visit(int depth, __global const int* first_edge, __global const int* neighbours,
                    __global int* distance, __global int* changed)
{
    int vertex = get_global_id(0);
    if (atomic_add(&distance[vertex], 0) != depth)
        return;
    for (int e = first_edge[vertex]; e < first_edge[vertex + 1]; ++e)
        if (atomic_cmpxchg(&distance[neighbours[e]], -1, depth + 1) == -1)
            atomic_or(changed, 1);
}
