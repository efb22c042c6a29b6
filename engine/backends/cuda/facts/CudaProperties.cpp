#include "engine/common/device/Property.h"

namespace ks {
namespace cudaTable {

using enum PropertyForm;
using enum PropertyGroup;
using enum PropertyUnit;

// clang-format off
constexpr NamedConstant computeModes[] = {
    {0, "CU_COMPUTEMODE_DEFAULT"}, {2, "CU_COMPUTEMODE_PROHIBITED"}, {3, "CU_COMPUTEMODE_EXCLUSIVE_PROCESS"}};
constexpr NamedConstant numaConfigs[] = {{0, "CU_DEVICE_NUMA_CONFIG_NONE"}, {1, "CU_DEVICE_NUMA_CONFIG_NUMA_NODE"}};
constexpr NamedConstant decompression[] = {
    {1, "CU_MEM_DECOMPRESS_ALGORITHM_DEFLATE"}, {2, "CU_MEM_DECOMPRESS_ALGORITHM_SNAPPY"},
    {4, "CU_MEM_DECOMPRESS_ALGORITHM_LZ4"}};
constexpr NamedConstant handleTypes[] = {
    {1, "CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR"}, {2, "CU_MEM_HANDLE_TYPE_WIN32"},
    {4, "CU_MEM_HANDLE_TYPE_WIN32_KMT"}, {8, "CU_MEM_HANDLE_TYPE_FABRIC"}};
constexpr NamedConstant rdmaFlushes[] = {
    {1, "CU_FLUSH_GPU_DIRECT_RDMA_WRITES_OPTION_HOST"}, {2, "CU_FLUSH_GPU_DIRECT_RDMA_WRITES_OPTION_MEMOPS"}};
constexpr NamedConstant rdmaOrderings[] = {
    {0, "CU_GPU_DIRECT_RDMA_WRITES_ORDERING_NONE"}, {100, "CU_GPU_DIRECT_RDMA_WRITES_ORDERING_OWNER"},
    {200, "CU_GPU_DIRECT_RDMA_WRITES_ORDERING_ALL_DEVICES"}};

constexpr Property cudaRows[] = {
    {"CUDA_DRIVER_VERSION", 0, Special, "", Identity, CudaRelease, "CUDA driver version", "The newest CUDA release whose programs the driver runs."},
    {"NVRTC_VERSION", 0, Special, "", Libraries, CudaRelease, "NVRTC version", "The release of the compiler that builds CUDA kernels."},
    {"NVRTC_SUPPORTED_ARCHS", 0, Special, "", Libraries, Plain, "NVRTC architectures", "The compute capabilities that it can compile for; 90 means 9.0."},
    {"CU_DEVICE_NAME", 0, Special, "", Identity, Plain, "Name", "What the driver calls the device."},
    {"CU_DEVICE_UUID", 0, Special, "", Identity, Plain, "UUID", "Identifies this very card in every API."},
    {"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR", 75, Int, "", Identity, Plain, "Compute capability, major", "NVIDIA's number for the architecture."},
    {"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR", 76, Int, "", Identity, Plain, "Compute capability, minor", "The revision within that architecture."},
    {"CU_DEVICE_ATTRIBUTE_TCC_DRIVER", 35, Int, "", Identity, YesNo, "TCC driver", "Whether Windows runs the card for compute alone."},
    {"CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD", 84, Int, "", Identity, YesNo, "Multi-GPU board", "Whether the board carries other GPUs too."},
    {"CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD_GROUP_ID", 85, Int, "", Identity, Plain, "Board group", "Equal for the GPUs of one board."},

    {"CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT", 16, Int, "", Compute, Plain, "Multiprocessors (SMs)", "Processors that each run whole blocks."},
    {"CU_DEVICE_ATTRIBUTE_CLOCK_RATE", 13, Int, "", Compute, KHz, "Clock", "The clock that the multiprocessors reach under load."},
    {"CU_DEVICE_ATTRIBUTE_WARP_SIZE", 10, Int, "", Compute, Plain, "Warp size", "Threads that are scheduled together."},
    {"CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK", 1, Int, "", Compute, Plain, "Threads in a block", "The most threads in one block; a kernel may allow fewer."},
    {"CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X", 2, Int, "", Compute, Plain, "Block extent, x", "The most threads along x in a block."},
    {"CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y", 3, Int, "", Compute, Plain, "Block extent, y", "The most threads along y in a block."},
    {"CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z", 4, Int, "", Compute, Plain, "Block extent, z", "The most threads along z in a block."},
    {"CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X", 5, Int, "", Compute, Plain, "Grid extent, x", "The most blocks along x in a grid."},
    {"CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y", 6, Int, "", Compute, Plain, "Grid extent, y", "The most blocks along y in a grid."},
    {"CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z", 7, Int, "", Compute, Plain, "Grid extent, z", "The most blocks along z in a grid."},
    {"CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR", 39, Int, "", Compute, Plain, "Threads in an SM", "Resident threads at full occupancy."},
    {"CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR", 106, Int, "", Compute, Plain, "Blocks in an SM", "The most blocks that are resident at once."},
    {"CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK", 12, Int, "", Compute, Plain, "Registers for a block", "32-bit registers that the threads of a block share out."},
    {"CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR", 82, Int, "", Compute, Plain, "Registers in an SM", "32-bit registers that all resident blocks share out."},
    {"CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH", 95, Int, "", Compute, YesNo, "Cooperative launch", "Whether a whole grid can meet at a barrier."},
    {"CU_DEVICE_ATTRIBUTE_COOPERATIVE_MULTI_DEVICE_LAUNCH", 96, Int, "", Compute, YesNo, "Cooperative launch across devices", "Whether grids on several GPUs can meet at a barrier."},
    {"CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH", 120, Int, "", Compute, YesNo, "Clusters", "Whether blocks can be grouped to read each other's shared memory."},

    {"CU_DEVICE_TOTAL_MEMORY", 0, Special, "", Memory, ByteCount, "Global memory", "All the memory that CUDA can use on the card."},
    {"CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE", 36, Int, "", Memory, KHz, "Memory clock", "The peak clock of the memory, which moves data twice a cycle."},
    {"CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH", 37, Int, "", Memory, BitCount, "Memory bus width", "The bits that move in one transfer."},
    {"CU_DEVICE_ATTRIBUTE_ECC_ENABLED", 32, Int, "", Memory, YesNo, "Error correction", "Whether flipped bits in memory are corrected (ECC)."},
    {"CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY", 9, Int, "", Memory, ByteCount, "Constant memory", "The room for __constant__ variables."},
    {"CU_DEVICE_ATTRIBUTE_MAX_PITCH", 11, Int, "", Memory, ByteCount, "Largest pitch", "The longest row in a 2D copy."},
    {"CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED", 115, Int, "", Memory, YesNo, "Memory pools", "Whether memory can be allocated in stream order."},
    {"CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED", 102, Int, "", Memory, YesNo, "Virtual memory management", "Whether addresses can be reserved and mapped separately."},
    {"CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED", 107, Int, "", Memory, YesNo, "Compressible memory", "Whether allocations can be compressed to save bandwidth."},
    {"CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED", 127, Int, "", Memory, YesNo, "Tensor maps (TMA)", "Whether the bulk copy engine can move tiles of tensors."},
    {"CU_DEVICE_ATTRIBUTE_MEM_SYNC_DOMAIN_COUNT", 126, Int, "", Memory, Plain, "Memory sync domains", "Groups of kernels whose fences do not wait for each other's writes."},
    {"CU_DEVICE_ATTRIBUTE_MEM_DECOMPRESS_ALGORITHM_MASK", 136, BitField, "", Memory, Plain, "Hardware decompression", "The formats that the copy engines can unpack.", decompression},
    {"CU_DEVICE_ATTRIBUTE_MEM_DECOMPRESS_MAXIMUM_LENGTH", 137, Int, "", Memory, ByteCount, "Longest decompression", "The limit for one such operation."},

    {"CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE", 38, Int, "", Caches, ByteCount, "L2 cache", "The cache that all multiprocessors share."},
    {"CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE", 108, Int, "", Caches, ByteCount, "Persisting L2", "How much of it can be set aside for chosen data."},
    {"CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE", 109, Int, "", Caches, ByteCount, "Access policy window", "The largest range that one caching policy covers."},
    {"CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED", 79, Int, "", Caches, YesNo, "L1 caches global memory", "Whether loads from global memory can hit in L1."},
    {"CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED", 80, Int, "", Caches, YesNo, "L1 caches local memory", "Whether spills and private arrays can hit in L1."},
    {"CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK", 8, Int, "", Caches, ByteCount, "Shared memory for a block", "What a block may use without asking for more."},
    {"CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN", 97, Int, "", Caches, ByteCount, "Shared memory for a block, opt-in", "What a block may use if its kernel asks."},
    {"CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR", 81, Int, "", Caches, ByteCount, "Shared memory in an SM", "What all resident blocks share out."},
    {"CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK", 111, Int, "", Caches, ByteCount, "Reserved shared memory", "What the driver takes from each block."},

    {"CU_DEVICE_ATTRIBUTE_INTEGRATED", 18, Int, "", Sharing, YesNo, "Integrated", "Whether the GPU uses the host's memory."},
    {"CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING", 41, Int, "", Sharing, YesNo, "Unified addressing", "Whether host and device pointers lie in one address space."},
    {"CU_DEVICE_ATTRIBUTE_UNIFIED_FUNCTION_POINTERS", 129, Int, "", Sharing, YesNo, "Unified function pointers", "Whether a function's address is the same on every device."},
    {"CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY", 19, Int, "", Sharing, YesNo, "Maps host memory", "Whether kernels can read pinned host memory in place."},
    {"CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY", 83, Int, "", Sharing, YesNo, "Managed memory", "Whether allocations can move between host and device on demand."},
    {"CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS", 89, Int, "", Sharing, YesNo, "Concurrent managed access", "Whether the host may touch managed memory while a kernel runs."},
    {"CU_DEVICE_ATTRIBUTE_DIRECT_MANAGED_MEM_ACCESS_FROM_HOST", 101, Int, "", Sharing, YesNo, "Host reads managed memory in place", "Whether the host reaches it on the device without moving it."},
    {"CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS", 88, Int, "", Sharing, YesNo, "Pageable memory access", "Whether kernels can use memory from plain malloc."},
    {"CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES", 100, Int, "", Sharing, YesNo, "Uses the host's page tables", "Whether that access is translated in hardware."},
    {"CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED", 99, Int, "", Sharing, YesNo, "Pins existing memory", "Whether memory that the host already has can be registered."},
    {"CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED", 113, Int, "", Sharing, YesNo, "Pins read-only memory", "Whether memory can be registered for reading alone."},
    {"CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM", 91, Int, "", Sharing, YesNo, "Host pointers for registered memory", "Whether registered memory has the same address on the device."},
    {"CU_DEVICE_ATTRIBUTE_HOST_MEMORY_POOLS_SUPPORTED", 144, Int, "", Sharing, YesNo, "Host memory pools", "Whether a stream-ordered pool can live on the host."},
    {"CU_DEVICE_ATTRIBUTE_HOST_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED", 145, Int, "", Sharing, YesNo, "Host virtual memory management", "Whether reserved addresses can be backed by host memory."},
    {"CU_DEVICE_ATTRIBUTE_NUMA_CONFIG", 130, Int, "", Sharing, Plain, "NUMA configuration", "Whether the card's memory is a NUMA node of the host.", numaConfigs},
    {"CU_DEVICE_ATTRIBUTE_NUMA_ID", 131, Int, "", Sharing, Plain, "NUMA node", "That node's number; -1 if there is none."},
    {"CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID", 134, Int, "", Sharing, Plain, "Nearest host NUMA node", "Where host buffers had best lie; -1 without NUMA."},
    {"CU_DEVICE_ATTRIBUTE_HOST_NUMA_MEMORY_POOLS_SUPPORTED", 142, Int, "", Sharing, YesNo, "Pools on a host NUMA node", "Whether a stream-ordered pool can live on a chosen node."},
    {"CU_DEVICE_ATTRIBUTE_HOST_NUMA_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED", 141, Int, "", Sharing, YesNo, "Virtual memory on a host NUMA node", "Whether reserved addresses can be backed by a chosen node."},
    {"CU_DEVICE_ATTRIBUTE_HOST_NUMA_MULTINODE_IPC_SUPPORTED", 143, Int, "", Sharing, YesNo, "Host NUMA memory across machines", "Whether such memory can be shared with other machines."},

    {"CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO", 87, Int, "", Arithmetic, Plain, "fp32 to fp64 ratio", "How many times faster float is than double."},

    {"CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED", 86, Int, "", Atomics, YesNo, "Native atomics to the host", "Whether the link to the host carries all atomic operations."},
    {"CU_DEVICE_ATTRIBUTE_ONLY_PARTIAL_HOST_NATIVE_ATOMIC_SUPPORTED", 147, Int, "", Atomics, YesNo, "Some native atomics to the host", "Whether that link carries only some of them."},

    {"CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT", 14, Int, "", Images, ByteCount, "Texture alignment", "The boundary on which a texture's memory must start."},
    {"CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT", 51, Int, "", Images, ByteCount, "Texture pitch alignment", "Rows of a texture over linear memory are a multiple of this long."},
    {"CU_DEVICE_ATTRIBUTE_CAN_TEX2D_GATHER", 44, Int, "", Images, YesNo, "Texture gather", "Whether four neighbouring texels can be fetched at once."},
    {"CU_DEVICE_ATTRIBUTE_SPARSE_CUDA_ARRAY_SUPPORTED", 112, Int, "", Images, YesNo, "Sparse arrays", "Whether only some tiles of an array need have memory."},
    {"CU_DEVICE_ATTRIBUTE_DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED", 121, Int, "", Images, YesNo, "Deferred array mapping", "Whether an array can get its memory after it is made."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH", 21, Int, "", Images, Pixels, "1D texture width", "The widest 1D texture."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH", 42, Int, "", Images, Pixels, "1D texture width, layered", "The widest layered 1D texture."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS", 43, Int, "", Images, Plain, "1D texture layers, layered", "The most layers in a layered 1D texture."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH", 69, Int, "", Images, Pixels, "1D texture width, linear", "The widest 1D texture over linear memory."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH", 77, Int, "", Images, Pixels, "1D texture width, mipmapped", "The widest mipmapped 1D texture."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH", 22, Int, "", Images, Pixels, "2D texture width", "The widest 2D texture."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT", 23, Int, "", Images, Pixels, "2D texture height", "The tallest 2D texture."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_WIDTH", 45, Int, "", Images, Pixels, "2D texture width, gather", "The widest 2D texture used for gathers."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_HEIGHT", 46, Int, "", Images, Pixels, "2D texture height, gather", "The tallest 2D texture used for gathers."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH", 27, Int, "", Images, Pixels, "2D texture width, layered", "The widest layered 2D texture."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT", 28, Int, "", Images, Pixels, "2D texture height, layered", "The tallest layered 2D texture."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS", 29, Int, "", Images, Plain, "2D texture layers, layered", "The most layers in a layered 2D texture."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH", 70, Int, "", Images, Pixels, "2D texture width, linear", "The widest 2D texture over linear memory."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT", 71, Int, "", Images, Pixels, "2D texture height, linear", "The tallest 2D texture over linear memory."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH", 72, Int, "", Images, ByteCount, "2D texture pitch, linear", "The longest row of a 2D texture over linear memory."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH", 73, Int, "", Images, Pixels, "2D texture width, mipmapped", "The widest mipmapped 2D texture."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT", 74, Int, "", Images, Pixels, "2D texture height, mipmapped", "The tallest mipmapped 2D texture."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH", 24, Int, "", Images, Pixels, "3D texture width", "The widest 3D texture."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT", 25, Int, "", Images, Pixels, "3D texture height", "The tallest 3D texture."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH", 26, Int, "", Images, Pixels, "3D texture depth", "The deepest 3D texture."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE", 47, Int, "", Images, Pixels, "3D texture width, alternate", "The widest 3D texture, within the second set of limits."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT_ALTERNATE", 48, Int, "", Images, Pixels, "3D texture height, alternate", "The tallest 3D texture, within the second set of limits."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE", 49, Int, "", Images, Pixels, "3D texture depth, alternate", "The deepest 3D texture, within the second set of limits."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_WIDTH", 52, Int, "", Images, Pixels, "Cubemap texture width", "The widest cubemap texture."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH", 53, Int, "", Images, Pixels, "Cubemap texture width, layered", "The widest layered cubemap texture."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS", 54, Int, "", Images, Plain, "Cubemap texture layers, layered", "The most layers in a layered cubemap texture."},

    {"CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT", 30, Int, "", Surfaces, ByteCount, "Surface alignment", "The boundary on which a surface's memory must start."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH", 55, Int, "", Surfaces, Pixels, "1D surface width", "The widest 1D surface."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH", 61, Int, "", Surfaces, Pixels, "1D surface width, layered", "The widest layered 1D surface."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_LAYERS", 62, Int, "", Surfaces, Plain, "1D surface layers, layered", "The most layers in a layered 1D surface."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH", 56, Int, "", Surfaces, Pixels, "2D surface width", "The widest 2D surface."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT", 57, Int, "", Surfaces, Pixels, "2D surface height", "The tallest 2D surface."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH", 63, Int, "", Surfaces, Pixels, "2D surface width, layered", "The widest layered 2D surface."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_HEIGHT", 64, Int, "", Surfaces, Pixels, "2D surface height, layered", "The tallest layered 2D surface."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS", 65, Int, "", Surfaces, Plain, "2D surface layers, layered", "The most layers in a layered 2D surface."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH", 58, Int, "", Surfaces, Pixels, "3D surface width", "The widest 3D surface."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT", 59, Int, "", Surfaces, Pixels, "3D surface height", "The tallest 3D surface."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH", 60, Int, "", Surfaces, Pixels, "3D surface depth", "The deepest 3D surface."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH", 66, Int, "", Surfaces, Pixels, "Cubemap surface width", "The widest cubemap surface."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH", 67, Int, "", Surfaces, Pixels, "Cubemap surface width, layered", "The widest layered cubemap surface."},
    {"CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS", 68, Int, "", Surfaces, Plain, "Cubemap surface layers, layered", "The most layers in a layered cubemap surface."},

    {"CU_DEVICE_ATTRIBUTE_COMPUTE_MODE", 20, Int, "", Queues, Plain, "Compute mode", "Whether many processes, one, or none may use the card.", computeModes},
    {"CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT", 17, Int, "", Queues, YesNo, "Watchdog", "Whether long kernels are killed, as on a GPU that drives a display."},
    {"CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS", 31, Int, "", Queues, YesNo, "Concurrent kernels", "Whether kernels of different streams can run at once."},
    {"CU_DEVICE_ATTRIBUTE_GPU_OVERLAP", 15, Int, "", Queues, YesNo, "Copies overlap kernels", "Whether a transfer can run while a kernel does."},
    {"CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT", 40, Int, "", Queues, Plain, "Copy engines", "How many transfers can run beside kernels."},
    {"CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED", 78, Int, "", Queues, YesNo, "Stream priorities", "Whether one stream's blocks can be preferred to another's."},
    {"CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED", 90, Int, "", Queues, YesNo, "Preemption", "Whether a running kernel can be interrupted for other work."},
    {"CU_DEVICE_ATTRIBUTE_MPS_ENABLED", 133, Int, "", Queues, YesNo, "Multi-Process Service", "Whether contexts share the card through MPS."},
    {"CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS", 122, Int, "", Queues, YesNo, "64-bit stream memory operations", "Whether a stream can write or wait for a 64-bit value."},
    {"CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR", 123, Int, "", Queues, YesNo, "Stream waits with NOR", "Whether a stream can wait for bits to be cleared."},
    {"CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_MEM_OPS_V1", 92, Int, "", Queues, YesNo, "Stream memory operations, first API", "Whether the older calls that write or wait for a value work."},
    {"CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS_V1", 93, Int, "", Queues, YesNo, "64-bit stream memory operations, first API", "Whether those older calls take 64-bit values."},
    {"CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR_V1", 94, Int, "", Queues, YesNo, "Stream waits with NOR, first API", "Whether those older calls can wait for bits to be cleared."},

    {"CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED", 125, Int, "", Interop, YesNo, "Events between processes", "Whether another process can wait for an event."},
    {"CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED", 103, Int, "", Interop, YesNo, "Exports file descriptors", "Whether memory can be shared as a POSIX file descriptor."},
    {"CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_WIN32_HANDLE_SUPPORTED", 104, Int, "", Interop, YesNo, "Exports Win32 handles", "Whether memory can be shared as a Windows NT handle."},
    {"CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_WIN32_KMT_HANDLE_SUPPORTED", 105, Int, "", Interop, YesNo, "Exports Win32 KMT handles", "Whether memory can be shared as a global Windows handle."},
    {"CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_FABRIC_SUPPORTED", 128, Int, "", Interop, YesNo, "Exports fabric handles", "Whether memory can be shared with other machines over NVLink."},
    {"CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES", 119, BitField, "", Interop, Plain, "Pool handle types", "The ways in which a memory pool can be shared.", handleTypes},
    {"CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED", 124, Int, "", Interop, YesNo, "dma-buf", "Whether device memory can be handed to other Linux drivers."},
    {"CU_DEVICE_ATTRIBUTE_HOST_ALLOC_DMA_BUF_SUPPORTED", 146, Int, "", Interop, YesNo, "dma-buf for host memory", "Whether pinned host memory can be handed over likewise."},
    {"CU_DEVICE_ATTRIBUTE_TIMELINE_SEMAPHORE_INTEROP_SUPPORTED", 114, Int, "", Interop, YesNo, "Timeline semaphores", "Whether streams can wait for the counting semaphores of other APIs."},
    {"CU_DEVICE_ATTRIBUTE_D3D12_CIG_SUPPORTED", 135, Int, "", Interop, YesNo, "CUDA in Direct3D 12", "Whether CUDA can share a graphics context with Direct3D 12."},
    {"CU_DEVICE_ATTRIBUTE_VULKAN_CIG_SUPPORTED", 138, Int, "", Interop, YesNo, "CUDA in Vulkan", "Whether CUDA can share a graphics context with Vulkan."},

    {"CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID", 50, Int, "", Transfer, Plain, "PCI domain", "The first part of the PCI address."},
    {"CU_DEVICE_ATTRIBUTE_PCI_BUS_ID", 33, Int, "", Transfer, Plain, "PCI bus", "The second part of the PCI address."},
    {"CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID", 34, Int, "", Transfer, Plain, "PCI slot", "The card's place on that bus."},
    {"CU_DEVICE_ATTRIBUTE_GPU_PCI_DEVICE_ID", 139, Int, "", Transfer, Hex, "PCI device and vendor ID", "The chip's number and its vendor's, 16 bits each."},
    {"CU_DEVICE_ATTRIBUTE_GPU_PCI_SUBSYSTEM_ID", 140, Int, "", Transfer, Hex, "PCI subsystem ID", "The board's number and its maker's, 16 bits each."},
    {"CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED", 0, Special, "", Transfer, Plain, "Peer access", "The CUDA devices, by ordinal, whose memory this one can address."},
    {"CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED", 0, Special, "", Transfer, Plain, "Peer atomics", "The CUDA devices, by ordinal, on whose memory its atomics work."},
    {"CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED", 132, Int, "", Transfer, YesNo, "Multicast", "Whether one store can reach several GPUs through an NVSwitch."},
    {"CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED", 116, Int, "", Transfer, YesNo, "GPUDirect RDMA", "Whether network cards can reach its memory directly."},
    {"CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED", 110, Int, "", Transfer, YesNo, "GPUDirect RDMA with virtual memory", "Whether that holds for separately mapped memory too."},
    {"CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS", 117, BitField, "", Transfer, Plain, "Ways to flush RDMA writes", "How remote writes can be made visible to kernels.", rdmaFlushes},
    {"CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WRITES_ORDERING", 118, Int, "", Transfer, Plain, "RDMA write ordering", "Which devices see remote writes in order without a flush.", rdmaOrderings},
    {"CU_DEVICE_ATTRIBUTE_CAN_FLUSH_REMOTE_WRITES", 98, Int, "", Transfer, YesNo, "Streams flush remote writes", "Whether a stream's wait can also flush writes from other devices."},
};
// clang-format on

} // namespace cudaTable

PropertyTable cudaProperties()
{
    return cudaTable::cudaRows;
}

} // namespace ks
