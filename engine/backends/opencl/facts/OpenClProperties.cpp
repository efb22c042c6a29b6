#include "engine/backends/opencl/facts/OpenClConstants.h"
#include "engine/common/device/Property.h"

namespace ks {
namespace openClTable {

using enum PropertyForm;
using enum PropertyGroup;
using enum PropertyUnit;

// clang-format off
constexpr Property platformRows[] = {
    {"CL_PLATFORM_NAME", 0x0902, Text, "", Identity, Plain, "Platform", "The name of this OpenCL implementation."},
    {"CL_PLATFORM_VENDOR", 0x0903, Text, "", Identity, Plain, "Platform vendor", "Who makes the implementation."},
    {"CL_PLATFORM_VERSION", 0x0901, Text, "", Identity, Plain, "Platform version", "The OpenCL version that it implements, then the vendor's own words."},
    {"CL_PLATFORM_NUMERIC_VERSION", 0x0906, UInt, "3.0|cl_khr_extended_versioning", Identity, Packed, "Platform version, numeric", "The same version, packed for programs to compare."},
    {"CL_PLATFORM_PROFILE", 0x0900, Text, "", Identity, Plain, "Platform profile", "The full specification, or its subset for embedded devices."},
    {"CL_PLATFORM_ICD_SUFFIX_KHR", 0x0920, Text, "cl_khr_icd", Identity, Plain, "ICD suffix", "The ending by which the loader routes extension functions to this platform."},

    {"CL_PLATFORM_HOST_TIMER_RESOLUTION", 0x0905, ULong, "2.1", Queues, Nanos, "Host timer resolution", "The step of clGetHostTimer; 0 if host and device clocks cannot be matched."},

    {"CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR", 0x2044, Choices, "cl_khr_external_memory", Interop, Plain, "Memory handles imported by all devices", "Kinds of memory from other APIs that every device here accepts.", clnames::memoryHandles},
    {"CL_PLATFORM_COMMAND_BUFFER_CAPABILITIES_KHR", 0x0908, BitField, "cl_khr_command_buffer_multi_device", Interop, Plain, "Command buffers across devices", "What a recorded sequence of commands may do with several devices.", clnames::platformCommandBuffers},
    {"CL_PLATFORM_SEMAPHORE_TYPES_KHR", 0x2036, Choices, "cl_khr_semaphore", Interop, Plain, "Semaphore types of all devices", "Kinds of semaphore that every device here has.", clnames::semaphoreTypes},
    {"CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR", 0x2037, Choices, "cl_khr_external_semaphore", Interop, Plain, "Semaphore handles imported by all devices", "Kinds of semaphore from other APIs that every device here accepts.", clnames::semaphoreHandles},
    {"CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR", 0x2038, Choices, "cl_khr_external_semaphore", Interop, Plain, "Semaphore handles exported by all devices", "Kinds of semaphore that every device here can hand to other APIs.", clnames::semaphoreHandles},
    {"CL_PLATFORM_MAX_KEYS_AMD", 0x403C, Size, "cl_amd_object_metadata", Interop, Plain, "Metadata keys", "How many keys of its own a program may attach to OpenCL objects."},

    {"CL_PLATFORM_EXTENSIONS", 0x0904, Words, "", Extensions, Plain, "Platform extensions", "Optional features that every device of the platform has."},
    {"CL_PLATFORM_EXTENSIONS_WITH_VERSION", 0x0907, NameVersions, "3.0|cl_khr_extended_versioning", Extensions, Plain, "Platform extensions, with versions", "The same, each with the revision that is implemented."},
};

constexpr Property deviceRows[] = {
    {"CL_DEVICE_NAME", 0x102B, Text, "", Identity, Plain, "Name", "What the driver calls the device."},
    {"CL_DEVICE_BOARD_NAME_AMD", 0x4038, Text, "cl_amd_device_attribute_query", Identity, Plain, "Board name", "The name under which the card is sold."},
    {"CL_DEVICE_VENDOR", 0x102C, Text, "", Identity, Plain, "Vendor", "Who makes the device."},
    {"CL_DEVICE_VENDOR_ID", 0x1001, UInt, "", Identity, Hex, "Vendor ID", "The vendor's PCI number, or one that Khronos gave it."},
    {"CL_DEVICE_TYPE", 0x1000, BitField, "", Identity, Plain, "Type", "The kind of processor; a simulator may claim several.", clnames::deviceTypes},
    {"CL_DEVICE_VERSION", 0x102F, Text, "", Identity, Plain, "OpenCL version", "The version of the API that the device supports."},
    {"CL_DEVICE_NUMERIC_VERSION", 0x105E, UInt, "3.0|cl_khr_extended_versioning", Identity, Packed, "OpenCL version, numeric", "The same version, packed for programs to compare."},
    {"CL_DRIVER_VERSION", 0x102D, Text, "", Identity, Plain, "Driver version", "The release of the vendor's driver."},
    {"CL_DEVICE_PROFILE", 0x102E, Text, "", Identity, Plain, "Profile", "The full specification, or its subset for embedded devices."},
    {"CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED", 0x1072, Text, "3.0", Identity, Plain, "Conformance passed", "The newest Khronos test suite that this driver passed."},
    {"CL_DEVICE_AVAILABLE", 0x1027, Bool, "", Identity, Plain, "Available", "Whether the device accepts work now."},
    {"CL_DEVICE_UUID_KHR", 0x106A, Uuid, "cl_khr_device_uuid", Identity, Plain, "UUID", "Identifies this very card in every API."},
    {"CL_DRIVER_UUID_KHR", 0x106B, Uuid, "cl_khr_device_uuid", Identity, Plain, "Driver UUID", "Equal between drivers that can share objects."},
    {"CL_DEVICE_LUID_VALID_KHR", 0x106C, Bool, "cl_khr_device_uuid", Identity, Plain, "LUID valid", "Whether the LUID means anything; it does on Windows."},
    {"CL_DEVICE_LUID_KHR", 0x106D, Luid, "cl_khr_device_uuid", Identity, Plain, "LUID", "The adapter's identifier in Direct3D."},
    {"CL_DEVICE_NODE_MASK_KHR", 0x106E, UInt, "cl_khr_device_uuid", Identity, Hex, "Node mask", "The device's place in a linked Direct3D adapter."},
    {"CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV", 0x4000, UInt, "cl_nv_device_attribute_query", Identity, Plain, "Compute capability, major", "NVIDIA's number for the architecture."},
    {"CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV", 0x4001, UInt, "cl_nv_device_attribute_query", Identity, Plain, "Compute capability, minor", "The revision within that architecture."},
    {"CL_DEVICE_GFXIP_MAJOR_AMD", 0x404A, UInt, "cl_amd_device_attribute_query&gpu", Identity, Plain, "Graphics IP, major", "AMD's number for the architecture: the 9 of gfx906."},
    {"CL_DEVICE_GFXIP_MINOR_AMD", 0x404B, UInt, "cl_amd_device_attribute_query&gpu", Identity, Plain, "Graphics IP, minor", "The revision within that architecture."},
    {"CL_DEVICE_IP_VERSION_INTEL", 0x4250, UInt, "cl_intel_device_attribute_query", Identity, Hex, "IP version", "Intel's number for the architecture; newer chips have larger ones."},
    {"CL_DEVICE_ID_INTEL", 0x4251, UInt, "cl_intel_device_attribute_query", Identity, Hex, "Device ID", "The chip's PCI device number."},

    {"CL_DEVICE_MAX_COMPUTE_UNITS", 0x1002, UInt, "", Compute, Plain, "Compute units", "Processors that each run whole work-groups: SMs, CUs or CPU threads."},
    {"CL_DEVICE_MAX_CLOCK_FREQUENCY", 0x100C, UInt, "", Compute, MHz, "Clock", "The highest clock that the compute units are set to reach."},
    {"CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS", 0x1003, UInt, "", Compute, Plain, "Work dimensions", "How many dimensions a launch may have."},
    {"CL_DEVICE_MAX_WORK_ITEM_SIZES", 0x1005, Sizes, "", Compute, Plain, "Work-group extent", "The most work-items along each dimension of a work-group."},
    {"CL_DEVICE_MAX_WORK_GROUP_SIZE", 0x1004, Size, "", Compute, Plain, "Work-group size", "The most work-items in one work-group; a kernel may allow fewer."},
    {"CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE", 0x1067, Size, "3.0", Compute, Plain, "Preferred work-group multiple", "Work-group sizes that are multiples of this leave no lane idle."},
    {"CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE", 0x11B3, Special, "1.1", Compute, Plain, "Preferred multiple for a kernel", "The same, as the compiler answers for a small real kernel."},
    {"CL_DEVICE_MAX_NUM_SUB_GROUPS", 0x105C, UInt, "2.1", Compute, Plain, "Sub-groups in a work-group", "The most sub-groups in one work-group; 0 if there are none."},
    {"CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS", 0x105D, Bool, "2.1", Compute, Plain, "Sub-groups progress independently", "Whether one sub-group may wait for another without deadlock."},
    {"CL_DEVICE_SUB_GROUP_SIZES_INTEL", 0x4108, Sizes, "cl_intel_required_subgroup_size", Compute, Plain, "Sub-group sizes", "The SIMD widths that a kernel may ask for."},
    {"CL_DEVICE_MAX_NAMED_BARRIER_COUNT_KHR", 0x2035, UInt, "cl_khr_subgroup_named_barrier", Compute, Plain, "Named barriers", "How many barriers among sub-groups a work-group may have."},
    {"CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT", 0x1065, Bool, "3.0", Compute, Plain, "Non-uniform work-groups", "Whether the global size need not be a multiple of the local size."},
    {"CL_DEVICE_WARP_SIZE_NV", 0x4003, UInt, "cl_nv_device_attribute_query", Compute, Plain, "Warp size", "Work-items that are scheduled together."},
    {"CL_DEVICE_REGISTERS_PER_BLOCK_NV", 0x4002, UInt, "cl_nv_device_attribute_query", Compute, Plain, "Registers for a work-group", "32-bit registers that the work-items of a group share out."},
    {"CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD", 0x4030, Size, "cl_amd_device_attribute_query&gpu&2.0", Compute, Plain, "Preferred work-group size", "The size that the driver assumes when it compiles."},
    {"CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD", 0x4031, Size, "cl_amd_device_attribute_query&gpu&2.0", Compute, Plain, "Work-group size in hardware", "The largest size, for kernels that declare it."},
    {"CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD", 0x4040, UInt, "cl_amd_device_attribute_query&gpu", Compute, Plain, "SIMD units in a compute unit", "Vector units that each run their own wavefronts."},
    {"CL_DEVICE_SIMD_WIDTH_AMD", 0x4041, UInt, "cl_amd_device_attribute_query&gpu", Compute, Plain, "SIMD width", "Lanes in each vector unit."},
    {"CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD", 0x4042, UInt, "cl_amd_device_attribute_query&gpu", Compute, Plain, "SIMD instruction width", "Operations in one instruction; above 1 on VLIW chips."},
    {"CL_DEVICE_WAVEFRONT_WIDTH_AMD", 0x4043, UInt, "cl_amd_device_attribute_query&gpu", Compute, Plain, "Wavefront width", "Work-items that are scheduled together."},
    {"CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_AMD", 0x404E, UInt, "cl_amd_device_attribute_query&gpu&2.0", Compute, Plain, "Real-time compute units", "Compute units that real-time queues may reserve."},
    {"CL_DEVICE_NUM_SLICES_INTEL", 0x4252, UInt, "cl_intel_device_attribute_query", Compute, Plain, "Slices", "The largest building blocks of the GPU."},
    {"CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL", 0x4253, UInt, "cl_intel_device_attribute_query", Compute, Plain, "Sub-slices in a slice", "Groups of execution units that share local memory."},
    {"CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL", 0x4254, UInt, "cl_intel_device_attribute_query", Compute, Plain, "Execution units in a sub-slice", "Vector engines in each sub-slice."},
    {"CL_DEVICE_NUM_THREADS_PER_EU_INTEL", 0x4255, UInt, "cl_intel_device_attribute_query", Compute, Plain, "Threads in an execution unit", "Hardware threads that each unit keeps resident."},
    {"CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM", 0x40BF, ULong, "cl_arm_core_id", Compute, Hex, "Core IDs", "One bit for each shader core that is present."},
    {"CL_DEVICE_MAX_WARP_COUNT_ARM", 0x41EA, UInt, "cl_arm_scheduling_controls", Compute, Plain, "Warps in a compute unit", "The most warps that a core keeps resident."},
    {"CL_DEVICE_SUPPORTED_REGISTER_ALLOCATIONS_ARM", 0x41EB, UInts, "cl_arm_scheduling_controls", Compute, Plain, "Register allocations", "Register counts for a work-item that a build may ask for."},

    {"CL_DEVICE_GLOBAL_MEM_SIZE", 0x101F, ULong, "", Memory, ByteCount, "Global memory", "All the memory for buffers and images."},
    {"CL_DEVICE_MAX_MEM_ALLOC_SIZE", 0x1010, ULong, "", Memory, ByteCount, "Largest buffer", "The most that one allocation is promised."},
    {"CL_DEVICE_GLOBAL_FREE_MEMORY_AMD", 0x4039, Sizes, "cl_amd_device_attribute_query&gpu", Memory, KibCount, "Free memory", "What is free now: in all, and in the largest block."},
    {"CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD", 0x4044, UInt, "cl_amd_device_attribute_query&gpu", Memory, Plain, "Memory channels", "Independent paths to global memory."},
    {"CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD", 0x4045, UInt, "cl_amd_device_attribute_query&gpu", Memory, Plain, "Banks in a channel", "Banks that each channel interleaves."},
    {"CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD", 0x4046, UInt, "cl_amd_device_attribute_query&gpu", Memory, ByteCount, "Bank width", "Consecutive bytes that fall into one bank."},
    {"CL_DEVICE_ERROR_CORRECTION_SUPPORT", 0x1024, Bool, "", Memory, Plain, "Error correction", "Whether flipped bits in memory are corrected (ECC)."},
    {"CL_DEVICE_ADDRESS_BITS", 0x100D, UInt, "", Memory, BitCount, "Address width", "The size of a pointer and of size_t in a kernel."},
    {"CL_DEVICE_ENDIAN_LITTLE", 0x1026, Bool, "", Memory, Plain, "Little-endian", "Whether the lowest byte of a number comes first."},
    {"CL_DEVICE_MEM_BASE_ADDR_ALIGN", 0x1019, UInt, "", Memory, BitCount, "Buffer alignment", "The boundary on which a buffer or sub-buffer must start."},
    {"CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE", 0x101A, UInt, "", Memory, ByteCount, "Data type alignment", "An alignment that suits every built-in type."},
    {"CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE", 0x1020, ULong, "", Memory, ByteCount, "Constant buffer size", "The largest buffer that may be passed as __constant."},
    {"CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD", 0x4033, Size, "cl_amd_device_attribute_query&gpu&2.0", Memory, ByteCount, "Preferred constant buffer size", "Constant buffers up to this size take the fast path."},
    {"CL_DEVICE_MAX_CONSTANT_ARGS", 0x1021, UInt, "", Memory, Plain, "Constant arguments", "How many __constant pointers a kernel may take."},
    {"CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE", 0x104D, Size, "2.0", Memory, ByteCount, "Largest global variable", "The limit for one variable at program scope; 0 if there are none."},
    {"CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE", 0x1054, Size, "2.0", Memory, ByteCount, "Preferred total of global variables", "Beyond this, variables at program scope may be slower."},
    {"CL_DEVICE_EXT_MEM_PADDING_IN_BYTES_QCOM", 0x40A0, Size, "cl_qcom_ext_host_ptr", Memory, ByteCount, "External memory padding", "Spare bytes that must follow imported host memory."},
    {"CL_DEVICE_PAGE_SIZE_QCOM", 0x40A1, Size, "cl_qcom_ext_host_ptr", Memory, ByteCount, "Page size", "The alignment that imported host memory needs."},

    {"CL_DEVICE_GLOBAL_MEM_CACHE_TYPE", 0x101C, Choice, "", Caches, Plain, "Global cache type", "Which accesses to global memory are cached.", clnames::cacheTypes},
    {"CL_DEVICE_GLOBAL_MEM_CACHE_SIZE", 0x101E, ULong, "", Caches, ByteCount, "Global cache", "The cache before global memory; vendors differ on which level they report."},
    {"CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE", 0x101D, UInt, "", Caches, ByteCount, "Cache line", "The bytes that one miss fetches."},
    {"CL_DEVICE_LOCAL_MEM_TYPE", 0x1022, Choice, "", Caches, Plain, "Local memory type", "Local means memory on the chip; global means that ordinary memory stands in.", clnames::localTypes},
    {"CL_DEVICE_LOCAL_MEM_SIZE", 0x1023, ULong, "", Caches, ByteCount, "Local memory", "The __local memory that one work-group may use."},
    {"CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD", 0x4047, UInt, "cl_amd_device_attribute_query&gpu", Caches, ByteCount, "Local memory in a compute unit", "What the resident work-groups share out."},
    {"CL_DEVICE_LOCAL_MEM_BANKS_AMD", 0x4048, UInt, "cl_amd_device_attribute_query&gpu", Caches, Plain, "Local memory banks", "Accesses to different banks proceed at once."},

    {"CL_DEVICE_HOST_UNIFIED_MEMORY", 0x1035, Bool, "1.1", Sharing, Plain, "Unified with the host", "Whether device and host use the same physical memory."},
    {"CL_DEVICE_INTEGRATED_MEMORY_NV", 0x4006, Bool, "cl_nv_device_attribute_query", Sharing, Plain, "Integrated", "Whether the GPU uses the host's memory."},
    {"CL_DEVICE_SVM_CAPABILITIES", 0x1053, BitField, "2.0", Sharing, Plain, "Shared virtual memory (SVM)", "How host and device may use the same pointers.", clnames::svm},
    {"CL_DEVICE_SVM_CAPABILITIES_ARM", 0x40B6, BitField, "cl_arm_shared_virtual_memory", Sharing, Plain, "Shared virtual memory (Arm)", "The same, for drivers before OpenCL 2.0.", clnames::svm},
    {"CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL", 0x4190, BitField, "cl_intel_unified_shared_memory", Sharing, Plain, "USM, host allocations", "How the device may access unified memory that lives on the host.", clnames::intelUsm},
    {"CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL", 0x4191, BitField, "cl_intel_unified_shared_memory", Sharing, Plain, "USM, device allocations", "How the device may access unified memory of its own.", clnames::intelUsm},
    {"CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL", 0x4192, BitField, "cl_intel_unified_shared_memory", Sharing, Plain, "USM, shared with one device", "How it may access memory that moves between it and the host.", clnames::intelUsm},
    {"CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL", 0x4193, BitField, "cl_intel_unified_shared_memory", Sharing, Plain, "USM, shared across devices", "How it may access memory that moves among several devices.", clnames::intelUsm},
    {"CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL", 0x4194, BitField, "cl_intel_unified_shared_memory", Sharing, Plain, "USM, system allocations", "How it may access memory from plain malloc.", clnames::intelUsm},

    {"CL_DEVICE_HALF_FP_CONFIG", 0x1033, BitField, "cl_khr_fp16", Arithmetic, Plain, "Half precision (fp16)", "The IEEE 754 features of half.", clnames::floatingPoint},
    {"CL_DEVICE_SINGLE_FP_CONFIG", 0x101B, BitField, "", Arithmetic, Plain, "Single precision (fp32)", "The IEEE 754 features of float.", clnames::floatingPoint},
    {"CL_DEVICE_DOUBLE_FP_CONFIG", 0x1032, BitField, "1.2|cl_khr_fp64|cl_amd_fp64", Arithmetic, Plain, "Double precision (fp64)", "The IEEE 754 features of double; none if the type is missing.", clnames::floatingPoint},
    {"CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR", 0x1073, BitField, "cl_khr_integer_dot_product", Arithmetic, Plain, "Integer dot products", "The inputs that the 8-bit dot product takes.", clnames::dotProducts},
    {"CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR", 0x1074, BoolSet, "cl_khr_integer_dot_product", Arithmetic, Plain, "Fast dot products, vectors", "The forms on char vectors that beat hand-written code.", clnames::dotAcceleration},
    {"CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR", 0x1075, BoolSet, "cl_khr_integer_dot_product", Arithmetic, Plain, "Fast dot products, packed", "The forms on bytes packed in an int that beat hand-written code.", clnames::dotAcceleration},
    {"CL_DEVICE_FEATURE_CAPABILITIES_INTEL", 0x4256, BitField, "cl_intel_device_attribute_query", Arithmetic, Plain, "Matrix instructions", "Whether the chip has dot-product (DP4A) and systolic (DPAS) instructions.", clnames::intelFeatures},

    {"CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR", 0x1006, UInt, "", Vectors, Plain, "Preferred width, char", "The length of char vector that the compiler likes best."},
    {"CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR", 0x1036, UInt, "1.1", Vectors, Plain, "Native width, char", "How many char values one instruction works on."},
    {"CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT", 0x1007, UInt, "", Vectors, Plain, "Preferred width, short", "The length of short vector that the compiler likes best."},
    {"CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT", 0x1037, UInt, "1.1", Vectors, Plain, "Native width, short", "How many short values one instruction works on."},
    {"CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT", 0x1008, UInt, "", Vectors, Plain, "Preferred width, int", "The length of int vector that the compiler likes best."},
    {"CL_DEVICE_NATIVE_VECTOR_WIDTH_INT", 0x1038, UInt, "1.1", Vectors, Plain, "Native width, int", "How many int values one instruction works on."},
    {"CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG", 0x1009, UInt, "", Vectors, Plain, "Preferred width, long", "The length of long vector that the compiler likes best."},
    {"CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG", 0x1039, UInt, "1.1", Vectors, Plain, "Native width, long", "How many long values one instruction works on."},
    {"CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF", 0x1034, UInt, "1.1", Vectors, Plain, "Preferred width, half", "The length of half vector that the compiler likes best; 0 without the type."},
    {"CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF", 0x103C, UInt, "1.1", Vectors, Plain, "Native width, half", "How many half values one instruction works on; 0 without the type."},
    {"CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT", 0x100A, UInt, "", Vectors, Plain, "Preferred width, float", "The length of float vector that the compiler likes best."},
    {"CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT", 0x103A, UInt, "1.1", Vectors, Plain, "Native width, float", "How many float values one instruction works on."},
    {"CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE", 0x100B, UInt, "", Vectors, Plain, "Preferred width, double", "The length of double vector that the compiler likes best; 0 without the type."},
    {"CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE", 0x103B, UInt, "1.1", Vectors, Plain, "Native width, double", "How many double values one instruction works on; 0 without the type."},

    {"CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES", 0x1063, BitField, "3.0", Atomics, Plain, "Atomic operations", "The memory orders and scopes that atomic operations take.", clnames::atomics},
    {"CL_DEVICE_ATOMIC_FENCE_CAPABILITIES", 0x1064, BitField, "3.0", Atomics, Plain, "Atomic fences", "The memory orders and scopes that fences take.", clnames::atomics},
    {"CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT", 0x4233, BitField, "cl_ext_float_atomics", Atomics, Plain, "Atomics on half", "The atomic operations on half, by address space.", clnames::floatAtomics},
    {"CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT", 0x4231, BitField, "cl_ext_float_atomics", Atomics, Plain, "Atomics on float", "The atomic operations on float, by address space.", clnames::floatAtomics},
    {"CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT", 0x4232, BitField, "cl_ext_float_atomics", Atomics, Plain, "Atomics on double", "The atomic operations on double, by address space.", clnames::floatAtomics},
    {"CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT", 0x1058, UInt, "2.0", Atomics, ByteCount, "Atomic alignment, SVM", "The best alignment for atomics shared with the host; 0 means the type's own."},
    {"CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT", 0x1059, UInt, "2.0", Atomics, ByteCount, "Atomic alignment, global", "The best alignment for atomics in global memory; 0 means the type's own."},
    {"CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT", 0x105A, UInt, "2.0", Atomics, ByteCount, "Atomic alignment, local", "The best alignment for atomics in local memory; 0 means the type's own."},
    {"CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT", 0x4032, UInt, "cl_ext_atomic_counters_32|cl_ext_atomic_counters_64", Atomics, Plain, "Atomic counters", "How many hardware counters a kernel may take."},

    {"CL_DEVICE_IMAGE_SUPPORT", 0x1016, Bool, "", Images, Plain, "Images", "Whether kernels can take images and samplers."},
    {"CL_DEVICE_IMAGE2D_MAX_WIDTH", 0x1011, Size, "", Images, Pixels, "2D image width", "The widest 1D or 2D image."},
    {"CL_DEVICE_IMAGE2D_MAX_HEIGHT", 0x1012, Size, "", Images, Pixels, "2D image height", "The tallest 2D image."},
    {"CL_DEVICE_IMAGE3D_MAX_WIDTH", 0x1013, Size, "", Images, Pixels, "3D image width", "The widest 3D image."},
    {"CL_DEVICE_IMAGE3D_MAX_HEIGHT", 0x1014, Size, "", Images, Pixels, "3D image height", "The tallest 3D image."},
    {"CL_DEVICE_IMAGE3D_MAX_DEPTH", 0x1015, Size, "", Images, Pixels, "3D image depth", "The deepest 3D image."},
    {"CL_DEVICE_IMAGE_MAX_BUFFER_SIZE", 0x1040, Size, "1.2", Images, Pixels, "1D image over a buffer", "The longest image that a buffer can back."},
    {"CL_DEVICE_IMAGE_MAX_ARRAY_SIZE", 0x1041, Size, "1.2", Images, Plain, "Images in an array", "The most layers in a 1D or 2D image array."},
    {"CL_DEVICE_IMAGE_PITCH_ALIGNMENT", 0x104A, UInt, "2.0|cl_khr_image2d_from_buffer", Images, Pixels, "Row pitch alignment", "Rows of a 2D image over a buffer are a multiple of this long."},
    {"CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT", 0x104B, UInt, "2.0|cl_khr_image2d_from_buffer", Images, Pixels, "Image base alignment", "The boundary on which the memory behind such an image must start."},
    {"CL_DEVICE_MAX_SAMPLERS", 0x1018, UInt, "", Images, Plain, "Samplers", "How many samplers a kernel may use."},
    {"CL_DEVICE_MAX_READ_IMAGE_ARGS", 0x100E, UInt, "", Images, Plain, "Images read", "How many read_only images a kernel may take."},
    {"CL_DEVICE_MAX_WRITE_IMAGE_ARGS", 0x100F, UInt, "", Images, Plain, "Images written", "How many write_only images a kernel may take."},
    {"CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS", 0x104C, UInt, "2.0", Images, Plain, "Images read and written", "How many read_write images a kernel may take."},
    {"CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL", 0x417E, Size, "cl_intel_planar_yuv", Images, Pixels, "Planar YUV width", "The widest NV12 image."},
    {"CL_DEVICE_PLANAR_YUV_MAX_HEIGHT_INTEL", 0x417F, Size, "cl_intel_planar_yuv", Images, Pixels, "Planar YUV height", "The tallest NV12 image."},
    {"CL_MEM_OBJECT_IMAGE1D", 0x10F4, Special, "1.2", Images, Plain, "Formats of 1D images", "Channel order and type of each format, and how a kernel may access it."},
    {"CL_MEM_OBJECT_IMAGE1D_BUFFER", 0x10F6, Special, "1.2", Images, Plain, "Formats of 1D images over buffers", "Channel order and type of each format, and how a kernel may access it."},
    {"CL_MEM_OBJECT_IMAGE1D_ARRAY", 0x10F5, Special, "1.2", Images, Plain, "Formats of 1D image arrays", "Channel order and type of each format, and how a kernel may access it."},
    {"CL_MEM_OBJECT_IMAGE2D", 0x10F1, Special, "1.0", Images, Plain, "Formats of 2D images", "Channel order and type of each format, and how a kernel may access it."},
    {"CL_MEM_OBJECT_IMAGE2D_ARRAY", 0x10F3, Special, "1.2", Images, Plain, "Formats of 2D image arrays", "Channel order and type of each format, and how a kernel may access it."},
    {"CL_MEM_OBJECT_IMAGE3D", 0x10F2, Special, "1.0", Images, Plain, "Formats of 3D images", "Channel order and type of each format, and how a kernel may access it."},

    {"CL_DEVICE_COMPILER_AVAILABLE", 0x1028, Bool, "", Language, Plain, "Compiler", "Whether programs can be built from source."},
    {"CL_DEVICE_LINKER_AVAILABLE", 0x103E, Bool, "1.2", Language, Plain, "Linker", "Whether separately compiled programs can be linked."},
    {"CL_DEVICE_OPENCL_C_VERSION", 0x103D, Text, "1.1", Language, Plain, "OpenCL C version", "The newest language version that is supported in full, up to 2.0."},
    {"CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR", 0x105F, UInt, "cl_khr_extended_versioning&<3.0", Language, Packed, "OpenCL C version, numeric", "The same version, packed for programs to compare."},
    {"CL_DEVICE_OPENCL_C_ALL_VERSIONS", 0x1066, NameVersions, "3.0", Language, Plain, "All OpenCL C versions", "The versions that -cl-std accepts."},
    {"CL_DEVICE_OPENCL_C_FEATURES", 0x106F, NameVersions, "3.0", Language, Plain, "OpenCL C features", "The optional parts of OpenCL C 3.0 that are present, each also a macro."},
    {"CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT", 0x4230, UInt, "cl_ext_cxx_for_opencl", Language, Packed, "C++ for OpenCL", "The version of C++ for OpenCL that the compiler takes."},
    {"CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT", 0x1069, Bool, "3.0", Language, Plain, "Generic address space", "Whether one pointer type can point into global, local and private memory."},
    {"CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT", 0x1068, Bool, "3.0", Language, Plain, "Work-group functions", "Whether reductions, scans and broadcasts over a work-group are built in."},
    {"CL_DEVICE_IL_VERSION", 0x105B, Words, "2.1|cl_khr_il_program", Language, Plain, "Intermediate languages", "The SPIR-V versions from which programs can be made."},
    {"CL_DEVICE_ILS_WITH_VERSION", 0x1061, NameVersions, "3.0|cl_khr_extended_versioning", Language, Plain, "Intermediate languages, with versions", "The same, as names and numbers."},
    {"CL_DEVICE_SPIR_VERSIONS", 0x40E0, Words, "cl_khr_spir", Language, Plain, "SPIR versions", "The versions of the older, LLVM-based SPIR that are accepted."},
    {"CL_DEVICE_MAX_PARAMETER_SIZE", 0x1017, Size, "", Language, ByteCount, "Kernel arguments", "The limit for all the arguments of a kernel together."},
    {"CL_DEVICE_PRINTF_BUFFER_SIZE", 0x1049, Size, "1.2", Language, ByteCount, "printf buffer", "What a launch prints beyond this is lost."},
    {"CL_DEVICE_BUILT_IN_KERNELS", 0x103F, Words, "1.2", Language, Plain, "Built-in kernels", "Kernels that come with the device and need no source."},
    {"CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION", 0x1062, NameVersions, "3.0|cl_khr_extended_versioning", Language, Plain, "Built-in kernels, with versions", "The same, each with its version."},

    {"CL_DEVICE_EXECUTION_CAPABILITIES", 0x1029, BitField, "", Queues, Plain, "Can execute", "OpenCL kernels, and perhaps native functions of the host.", clnames::execution},
    {"CL_DEVICE_QUEUE_PROPERTIES", 0x102A, BitField, "<2.0", Queues, Plain, "Queue properties", "The options that a command queue may have.", clnames::queueProperties},
    {"CL_DEVICE_QUEUE_ON_HOST_PROPERTIES", 0x102A, BitField, "2.0", Queues, Plain, "Host queue properties", "The options that a queue on the host may have.", clnames::queueProperties},
    {"CL_DEVICE_PROFILING_TIMER_RESOLUTION", 0x1025, Size, "", Queues, Nanos, "Timer resolution", "The step of the clock that times kernels."},
    {"CL_DEVICE_PROFILING_TIMER_OFFSET_AMD", 0x4036, ULong, "cl_amd_device_attribute_query", Queues, Nanos, "Timer offset", "What to add to an event's time to get the time since 1970."},
    {"CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV", 0x4005, Bool, "cl_nv_device_attribute_query", Queues, Plain, "Watchdog", "Whether long kernels are killed, as on a GPU that drives a display."},
    {"CL_DEVICE_GPU_OVERLAP_NV", 0x4004, Bool, "cl_nv_device_attribute_query", Queues, Plain, "Copies overlap kernels", "Whether a transfer can run while a kernel does."},
    {"CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV", 0x4007, UInt, "cl_nv_device_attribute_query", Queues, Plain, "Copy engines", "How many transfers can run beside kernels."},
    {"CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES", 0x1070, BitField, "3.0", Queues, Plain, "Device-side enqueue", "Whether kernels can launch kernels.", clnames::deviceEnqueue},
    {"CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES", 0x104E, BitField, "2.0", Queues, Plain, "Device queue properties", "The options that a queue on the device may have.", clnames::queueProperties},
    {"CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE", 0x104F, UInt, "2.0", Queues, ByteCount, "Device queue, preferred size", "The size at which a queue on the device works best."},
    {"CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE", 0x1050, UInt, "2.0", Queues, ByteCount, "Device queue, largest size", "The limit for a queue on the device."},
    {"CL_DEVICE_MAX_ON_DEVICE_QUEUES", 0x1051, UInt, "2.0", Queues, Plain, "Device queues", "How many queues on the device a context may have."},
    {"CL_DEVICE_MAX_ON_DEVICE_EVENTS", 0x1052, UInt, "2.0", Queues, Plain, "Device events", "How many events a queue on the device may have in use."},
    {"CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR", 0x12A9, BitField, "cl_khr_command_buffer", Queues, Plain, "Command buffers", "What recorded sequences of commands may do.", clnames::commandBuffers},
    {"CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR", 0x12AA, BitField, "cl_khr_command_buffer", Queues, Plain, "Command buffers need", "The options that a queue must have to replay them.", clnames::queueProperties},
    {"CL_DEVICE_COMMAND_BUFFER_NUM_SYNC_DEVICES_KHR", 0x12AB, UInt, "cl_khr_command_buffer_multi_device", Queues, Plain, "Devices that a command buffer waits for", "How many devices it can synchronise with, without the host."},
    {"CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR", 0x1076, BitField, "cl_khr_kernel_clock", Queues, Plain, "Clocks in kernels", "The counters that a kernel can read, by who shares them.", clnames::kernelClocks},
    {"CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR", 0x12B0, BitField, "cl_khr_command_buffer_mutable_dispatch", Queues, Plain, "Mutable dispatch", "What may be changed in a launch after it is recorded.", clnames::mutableDispatch},
    {"CL_DEVICE_TERMINATE_CAPABILITY_KHR", 0x2031, BitField, "cl_khr_terminate_context", Queues, Plain, "Termination", "Whether a context can be ended with work still running.", clnames::termination},
    {"CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD", 0x404C, UInt, "cl_amd_device_attribute_query&gpu", Queues, Plain, "Hardware queues", "Queues that the hardware serves at once."},
    {"CL_DEVICE_MAX_REAL_TIME_COMPUTE_QUEUES_AMD", 0x404D, UInt, "cl_amd_device_attribute_query&gpu&2.0", Queues, Plain, "Real-time queues", "Queues that may have compute units to themselves."},
    {"CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD", 0x4049, Bool, "cl_amd_device_attribute_query&gpu", Queues, Plain, "Thread trace", "Whether profilers can record each instruction of a wavefront."},
    {"CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL", 0x418B, QueueFamilies, "cl_intel_command_queue_families", Queues, Plain, "Queue families", "The engines behind queues, how many each has, and what they can do.", clnames::intelQueues},
    {"CL_DEVICE_JOB_SLOTS_ARM", 0x41E0, UInt, "cl_arm_job_slot_selection", Queues, Hex, "Job slots", "One bit for each hardware slot that a queue may choose."},
    {"CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM", 0x41E4, BitField, "cl_arm_scheduling_controls", Queues, Plain, "Scheduling controls", "What a program may tune in how work is handed out.", clnames::armScheduling},
    {"CL_DEVICE_CONTROLLED_TERMINATION_CAPABILITIES_ARM", 0x41EE, BitField, "cl_arm_controlled_kernel_termination", Queues, Plain, "Controlled termination", "How a kernel may end its own launch early.", clnames::armTermination},

    {"CL_DEVICE_PIPE_SUPPORT", 0x1071, Bool, "3.0", Pipes, Plain, "Pipes", "Whether kernels can pass packets to each other through FIFOs."},
    {"CL_DEVICE_MAX_PIPE_ARGS", 0x1055, UInt, "2.0", Pipes, Plain, "Pipe arguments", "How many pipes a kernel may take."},
    {"CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS", 0x1056, UInt, "2.0", Pipes, Plain, "Pipe reservations", "How many reservations a work-item may hold in one pipe."},
    {"CL_DEVICE_PIPE_MAX_PACKET_SIZE", 0x1057, UInt, "2.0", Pipes, ByteCount, "Pipe packet size", "The largest packet."},

    {"CL_DEVICE_PARTITION_MAX_SUB_DEVICES", 0x1043, UInt, "1.2", Partitioning, Plain, "Sub-devices", "Into how many parts the device can be split."},
    {"CL_DEVICE_PARTITION_PROPERTIES", 0x1044, WideChoices, "1.2", Partitioning, Plain, "Ways to partition", "How the compute units may be shared out.", clnames::partitions},
    {"CL_DEVICE_PARTITION_AFFINITY_DOMAIN", 0x1045, BitField, "1.2", Partitioning, Plain, "Affinity domains", "The caches or NUMA nodes along which it can be split.", clnames::affinityDomains},
    {"CL_DEVICE_PARTITION_TYPES_EXT", 0x4055, WideChoices, "cl_ext_device_fission", Partitioning, Plain, "Ways to partition (fission)", "The same, by the extension that came before OpenCL 1.2.", clnames::partitions},
    {"CL_DEVICE_AFFINITY_DOMAINS_EXT", 0x4056, WideChoices, "cl_ext_device_fission", Partitioning, Plain, "Affinity domains (fission)", "The caches or NUMA nodes along which that extension splits it.", clnames::fissionDomains},

    {"CL_DEVICE_PREFERRED_INTEROP_USER_SYNC", 0x1048, Bool, "1.2", Interop, Plain, "Program synchronises shared objects", "Whether the program, not the driver, had best order work with graphics APIs."},
    {"CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR", 0x204F, Choices, "cl_khr_external_memory", Interop, Plain, "Memory handles imported", "Kinds of memory from other APIs that can back a buffer.", clnames::memoryHandles},
    {"CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR", 0x2052, Choices, "cl_khr_external_memory", Interop, Plain, "Memory handles with linear images", "Kinds of imported memory whose images are taken to lie row after row.", clnames::memoryHandles},
    {"CL_DEVICE_MEMORY_CAPABILITIES_IMG", 0x40D8, BitField, "cl_img_mem_properties", Memory, Plain, "Kinds of allocation", "Where a buffer can be placed, and how it can be cached.", clnames::imaginationMemory},
    {"CL_DEVICE_SEMAPHORE_TYPES_KHR", 0x204C, Choices, "cl_khr_semaphore", Interop, Plain, "Semaphore types", "Kinds of semaphore that order work between queues.", clnames::semaphoreTypes},
    {"CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR", 0x204D, Choices, "cl_khr_external_semaphore", Interop, Plain, "Semaphore handles imported", "Kinds of semaphore from other APIs that can be waited on.", clnames::semaphoreHandles},
    {"CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR", 0x204E, Choices, "cl_khr_external_semaphore", Interop, Plain, "Semaphore handles exported", "Kinds of semaphore that can be handed to other APIs.", clnames::semaphoreHandles},
    {"CL_DEVICE_NUM_SIMULTANEOUS_INTEROPS_INTEL", 0x4105, UInt, "cl_intel_simultaneous_sharing", Interop, Plain, "Sharing combinations", "How many sets of graphics APIs can share one context."},
    {"CL_DEVICE_SIMULTANEOUS_INTEROPS_INTEL", 0x4104, Choices, "cl_intel_simultaneous_sharing", Interop, Plain, "APIs shared at once", "Those sets, each ended by none.", clnames::interopApis},

    {"CL_DEVICE_PCI_BUS_INFO_KHR", 0x410F, PciBus, "cl_khr_pci_bus_info", Transfer, Plain, "PCI address", "Domain, bus, device and function, as lspci shows them."},
    {"CL_DEVICE_PCI_DOMAIN_ID_NV", 0x400A, UInt, "cl_nv_device_attribute_query", Transfer, Plain, "PCI domain", "The first part of the PCI address."},
    {"CL_DEVICE_PCI_BUS_ID_NV", 0x4008, UInt, "cl_nv_device_attribute_query", Transfer, Plain, "PCI bus", "The second part of the PCI address."},
    {"CL_DEVICE_PCI_SLOT_ID_NV", 0x4009, UInt, "cl_nv_device_attribute_query", Transfer, Plain, "PCI slot", "The card's place on that bus."},
    {"CL_DEVICE_TOPOLOGY_AMD", 0x4037, AmdTopology, "cl_amd_device_attribute_query&gpu", Transfer, Plain, "PCI address (AMD)", "Bus, device and function, as lspci shows them."},
    {"CL_DEVICE_PCIE_ID_AMD", 0x4034, UInt, "cl_amd_device_attribute_query&gpu&2.0", Transfer, Hex, "PCI device ID", "The chip's number in the PCI registry."},
    {"CL_DEVICE_NUM_P2P_DEVICES_AMD", 0x4088, UInt, "cl_amd_copy_buffer_p2p", Transfer, Plain, "Peers", "How many other cards it can copy to without the host."},
    {"CL_DEVICE_P2P_DEVICES_AMD", 0x4089, Sizes, "cl_amd_copy_buffer_p2p", Transfer, Hex, "Peer handles", "The driver's handles of those cards."},

    {"CL_DEVICE_CORE_TEMPERATURE_ALTERA", 0x40F3, Int, "cl_altera_device_temperature", Board, Celsius, "Core temperature", "How hot the FPGA is now."},

    {"CL_DEVICE_ME_VERSION_INTEL", 0x407E, UInt, "cl_intel_advanced_motion_estimation", Video, Plain, "Motion estimation", "The version of the built-in motion estimation kernels."},
    {"CL_DEVICE_AVC_ME_VERSION_INTEL", 0x410B, UInt, "cl_intel_device_side_avc_motion_estimation", Video, Plain, "AVC motion estimation", "The version of the H.264 motion estimation that kernels can call."},
    {"CL_DEVICE_AVC_ME_SUPPORTS_TEXTURE_SAMPLER_USE_INTEL", 0x410C, Bool, "cl_intel_device_side_avc_motion_estimation", Video, Plain, "Motion estimation with samplers", "Whether such a kernel may also sample images."},
    {"CL_DEVICE_AVC_ME_SUPPORTS_PREEMPTION_INTEL", 0x410D, Bool, "cl_intel_device_side_avc_motion_estimation", Video, Plain, "Motion estimation is preemptible", "Whether such a kernel can be interrupted for other work."},

    {"CL_DEVICE_EXTENSIONS", 0x1030, Words, "", Extensions, Plain, "Extensions", "The optional features that the device has."},
    {"CL_DEVICE_EXTENSIONS_WITH_VERSION", 0x1060, NameVersions, "3.0|cl_khr_extended_versioning", Extensions, Plain, "Extensions, with versions", "The same, each with the revision that is implemented."},
};
// clang-format on

} // namespace openClTable

PropertyTable openClPlatformProperties()
{
    return openClTable::platformRows;
}

PropertyTable openClDeviceProperties()
{
    return openClTable::deviceRows;
}

std::span<const NamedConstant> imageChannelOrders()
{
    return clnames::channelOrders;
}

std::span<const NamedConstant> imageChannelTypes()
{
    return clnames::channelTypes;
}

} // namespace ks
