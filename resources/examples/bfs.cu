// Each vertex at the present depth gives the next depth to its neighbours that have none.
__global__ void visit(int depth, const int* first_edge, const int* neighbours,
                      int* distance, int* changed)
{
    int vertex = blockIdx.x * blockDim.x + threadIdx.x;
    if (atomicAdd(&distance[vertex], 0) != depth)
        return;
    for (int e = first_edge[vertex]; e < first_edge[vertex + 1]; ++e)
        if (atomicCAS(&distance[neighbours[e]], -1, depth + 1) == -1)
            atomicOr(changed, 1);
}
