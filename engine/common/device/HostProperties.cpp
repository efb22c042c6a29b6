#include "engine/common/device/Property.h"

namespace ks {
namespace hostTable {

using enum PropertyForm;
using enum PropertyGroup;
using enum PropertyUnit;

// clang-format off
constexpr Property hostRows[] = {
    {"host_name", 0, Special, "", Host, Plain, "Host name", "What the machine calls itself."},
    {"os", 0, Special, "", Host, Plain, "Operating system", "The distribution and its release."},
    {"kernel", 0, Special, "", Host, Plain, "Linux kernel", "The release of the kernel that the drivers run in."},
    {"processor_architecture", 0, Special, "", Host, Plain, "Processor architecture", "The instruction set of the host."},
    {"cpu", 0, Special, "", Host, Plain, "CPU", "The host's processor."},
    {"logical_cpus", 0, Special, "", Host, Plain, "Logical CPUs", "Hardware threads that are online."},
    {"memory_bytes", 0, Special, "", Host, ByteCount, "Memory", "The host's physical memory."},
    {"pointer_bits", 0, Special, "", Host, BitCount, "Pointer width", "The size of a pointer on the host."},
    {"byte_order", 0, Special, "", Host, Plain, "Byte order", "Which byte of a number comes first; buffers need swapping if a device differs."},

    {"opencl_loaded", 0, Special, "", Libraries, Plain, "OpenCL loader", "Whether libOpenCL could be loaded; it finds the vendors' drivers."},
    {"opencl_drivers", 0, Special, "", Libraries, Plain, "OpenCL drivers", "How many are registered with the loader."},
    {"CL_ICDL_NAME", 3, Special, "", Libraries, Plain, "Loader name", "What the OpenCL loader calls itself."},
    {"CL_ICDL_VENDOR", 4, Special, "", Libraries, Plain, "Loader vendor", "Who makes the loader."},
    {"CL_ICDL_VERSION", 2, Special, "", Libraries, Plain, "Loader version", "The loader's own release."},
    {"CL_ICDL_OCL_VERSION", 1, Special, "", Libraries, Plain, "Loader's OpenCL version", "The newest API whose calls the loader can pass on."},
    {"cuda_loaded", 0, Special, "", Libraries, Plain, "CUDA driver", "Whether libcuda could be loaded; it comes with NVIDIA's driver."},
    {"nvrtc_loaded", 0, Special, "", Libraries, Plain, "NVRTC", "Whether the compiler for CUDA kernels could be loaded."},
    {"nvml_loaded", 0, Special, "", Libraries, Plain, "NVML", "Whether NVIDIA's monitoring library could be loaded."},
};

constexpr Property derivedRows[] = {
    {"architecture", 0, Special, "", TheoreticalPeak, Plain, "Architecture", "The chip's family, from its compute capability or graphics IP."},
    {"cores", 0, Special, "", TheoreticalPeak, Plain, "Cores", "fp32 lanes: compute units times the lanes that this architecture gives each."},
    {"fp32_flops", 0, Special, "", TheoreticalPeak, FlopRate, "Peak fp32", "Cores × clock × 2, counting a fused multiply-add as two operations."},
    {"fp64_flops", 0, Special, "", TheoreticalPeak, FlopRate, "Peak fp64", "The same for the architecture's double-precision lanes."},
    {"fp16_flops", 0, Special, "", TheoreticalPeak, FlopRate, "Peak fp16", "The same for half precision, without tensor cores."},
    {"tensor_fp16_flops", 0, Special, "", TheoreticalPeak, FlopRate, "Peak tensor fp16", "Dense matrix products on the tensor cores, at the highest clock."},
    {"memory_bandwidth", 0, Special, "", TheoreticalPeak, ByteRate, "Peak memory bandwidth", "Memory clock × 2 × bus width."},
    {"pcie_bandwidth", 0, Special, "", TheoreticalPeak, ByteRate, "Peak PCIe bandwidth", "What the link carries in each direction, before packet overhead."},
    {"same_card_as", 0, Special, "", TheoreticalPeak, Plain, "Same card as", "Other devices in this list that are this very card, by UUID or PCI address."},
};
// clang-format on

} // namespace hostTable

PropertyTable hostProperties()
{
    return hostTable::hostRows;
}

PropertyTable derivedProperties()
{
    return hostTable::derivedRows;
}

} // namespace ks
