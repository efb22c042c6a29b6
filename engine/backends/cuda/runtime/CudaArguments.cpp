#include "engine/backends/cuda/runtime/CudaArguments.h"

#include "engine/backends/cuda/runtime/CudaMemory.h"

#include <cstring>

namespace ks {
namespace {

Bytes bytesOfAddress(cu::Address address)
{
    const auto bytes = std::as_bytes(std::span(&address, 1));
    return {bytes.begin(), bytes.end()};
}

Bytes withAddresses(const ValueArgument& value, const Runtime::Buffers& buffers)
{
    Bytes bytes = value.bytes;
    for (const ValueArgument::Pointer& pointer : value.pointers) {
        const cu::Address address =
            static_cast<CudaMemory&>(buffers(pointer.buffer)).address() + pointer.start;
        std::memcpy(&bytes.at(pointer.offset + sizeof address - 1) + 1 - sizeof address, &address,
                    sizeof address);
    }
    return bytes;
}

int tensorTypeOf(Scalar scalar)
{
    switch (scalar) {
    case Scalar::Int16:
    case Scalar::UInt16: return cu::TensorUInt16;
    case Scalar::Int32: return cu::TensorInt32;
    case Scalar::UInt32: return cu::TensorUInt32;
    case Scalar::Int64: return cu::TensorInt64;
    case Scalar::UInt64: return cu::TensorUInt64;
    case Scalar::Half: return cu::TensorHalf;
    case Scalar::BFloat16: return cu::TensorBFloat16;
    case Scalar::Float: return cu::TensorFloat;
    case Scalar::Double: return cu::TensorDouble;
    default: return cu::TensorBytes;
    }
}

Bytes encodedTensorMap(const TensorMap& map, ByteSpan address)
{
    if (!cuda().encodeTensorMap)
        fail(Cause::NoDevice, "tensor maps need a driver for CUDA 12 or later");
    void* start = nullptr;
    std::memcpy(static_cast<void*>(&start), address.data(), sizeof start);
    std::vector<std::uint64_t> strides; // in bytes, from the second axis on
    for (const std::uint64_t size : map.extent)
        strides.push_back(size * (strides.empty() ? sizeOf(map.scalar) : strides.back()));
    const std::vector<unsigned> box(map.box.begin(), map.box.end()), steps(box.size(), 1);
    const int swizzle = map.swizzleBytes == 128  ? cu::Swizzle128
                        : map.swizzleBytes == 64 ? cu::Swizzle64
                        : map.swizzleBytes == 32 ? cu::Swizzle32
                                                 : 0;
    cu::TensorMap encoded{};
    checkCuda(cuda().encodeTensorMap(&encoded, tensorTypeOf(map.scalar), static_cast<unsigned>(box.size()),
                                     start, map.extent.data(), strides.data(), box.data(), steps.data(), 0,
                                     swizzle, 0, 0),
              "making a tensor map", Cause::Usage);
    return {std::begin(encoded.bytes), std::end(encoded.bytes)};
}

} // namespace

Bytes CudaArguments::bytesOf(const Argument& argument, const Runtime::Buffers& buffers)
{
    if (const auto* use = std::get_if<BufferArgument>(&argument))
        return bytesOfAddress(
            use->buffer.empty() ? 0
                                : static_cast<CudaMemory&>(buffers(use->buffer)).argument(*use) + use->start);
    const auto& value = std::get<ValueArgument>(argument);
    Bytes bytes = withAddresses(value, buffers);
    if (value.tensorMap)
        bytes = encodedTensorMap(*value.tensorMap, bytes);
    if (!value.indirect)
        return bytes;
    if (!m_tables.contains(bytes)) {
        CuMemory table;
        checkCuda(cuda().allocate(table.receive(), bytes.size()), "allocating an array of pointers");
        checkCuda(cuda().upload(table.get(), bytes.data(), bytes.size()), "uploading an array of pointers");
        m_tables.emplace(bytes, std::move(table));
    }
    return bytesOfAddress(m_tables.at(bytes).get());
}

void CudaArguments::trim()
{
    if (m_tables.size() > 256)
        m_tables.clear();
}

} // namespace ks
