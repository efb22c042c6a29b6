// Reads the property table from the CUDA driver, and tries a trivial kernel on its devices.
#include "engine/backends/cuda/runtime/CudaApi.h"
#include "engine/backends/cuda/runtime/CudaServices.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/PropertyDecoding.h"
#include "engine/common/protocol/SurveyRequests.h"

namespace ks {
namespace {

constexpr int invalidValue = 1;

// PTX, so that the driver is tried without NVRTC.
constexpr const char* trivialKernel = R"(
.version 6.0
.target sm_50
.address_size 64
.visible .entry twice(.param .u64 x)
{
    .reg .b64 address;
    .reg .b32 value;
    ld.param.u64 address, [x];
    ld.u32 value, [address];
    add.s32 value, value, value;
    st.u32 [address], value;
    ret;
})";

void readAttributes(int handle, Device& device)
{
    for (const Property& property : cudaProperties()) {
        if (property.form == PropertyForm::Special)
            continue;
        int value = 0;
        const int code = cuda().deviceAttribute(&value, static_cast<int>(property.id), handle);
        if (code == invalidValue)
            device.errors[std::string(property.key)] = "this driver is older than the attribute";
        else if (code != 0)
            device.errors[std::string(property.key)] = describeCudaError(code);
        else if (property.form == PropertyForm::BitField)
            device.properties[property.key] = bitNames(property.constants, static_cast<unsigned>(value));
        else
            device.properties[property.key] = value;
    }
}

void readPeers(int handle, int count, Device& device)
{
    const CudaApi& api = cuda();
    constexpr int nativeAtomics = 3;
    Json access = Json::array(), atomics = Json::array();
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        int peer = 0, can = 0;
        if (ordinal == device.address.device || api.deviceGet(&peer, ordinal) != 0)
            continue;
        if (api.canAccessPeer && api.canAccessPeer(&can, handle, peer) == 0 && can)
            access.push_back(ordinal);
        if (api.peerAttribute && api.peerAttribute(&can, nativeAtomics, handle, peer) == 0 && can)
            atomics.push_back(ordinal);
    }
    device.properties["CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED"] = access;
    device.properties["CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED"] = atomics;
}

Device describeDevice(int ordinal, int count)
{
    const CudaApi& api = cuda();
    Device device{
        .name = "Unnamed device", .type = DeviceType::Gpu, .address = {{Backend::Cuda}, 0, ordinal}};
    const auto succeeded = [&](const char* key, int code) {
        if (code != 0)
            device.errors[key] = describeCudaError(code);
        return code == 0;
    };
    int handle = 0;
    if (!succeeded("CU_DEVICE_NAME", api.deviceGet(&handle, ordinal)))
        return device;
    if (char name[256] = {}; succeeded("CU_DEVICE_NAME", api.deviceName(name, sizeof name - 1, handle)))
        device.properties["CU_DEVICE_NAME"] = device.name = cleanText(name);
    if (cu::Uuid uuid{}; api.deviceUuid && succeeded("CU_DEVICE_UUID", api.deviceUuid(&uuid, handle)))
        device.properties["CU_DEVICE_UUID"] = uuidText(uuid.bytes);
    if (std::size_t bytes = 0; succeeded("CU_DEVICE_TOTAL_MEMORY", api.deviceMemory(&bytes, handle)))
        device.properties["CU_DEVICE_TOTAL_MEMORY"] = bytes;
    readAttributes(handle, device);
    readPeers(handle, count, device);
    return device;
}

DriverAnswer describeDriver(const DescribeDriver&, Call& call)
{
    DriverAnswer answer;
    Platform platform{.backend = Backend::Cuda, .name = "CUDA"};
    answer.host["cuda_loaded"] = true;
    try {
        int version = 0, count = 0;
        checkCuda(cuda().driverVersion(&version), "reading the driver's version");
        platform.properties["CUDA_DRIVER_VERSION"] = version;
        checkCuda(cuda().deviceCount(&count), "counting devices");
        for (int ordinal = 0; ordinal < count; ++ordinal) {
            call.enter({concat("describing device ", ordinal)});
            platform.devices.push_back(describeDevice(ordinal, count));
            platform.devices.back().properties["CUDA_DRIVER_VERSION"] = version;
        }
    } catch (const LoadFailure& failure) {
        if (failure.code == 0) {
            answer.host["cuda_loaded"] = false;
            answer.hostErrors["cuda_loaded"] = failure.reason;
            return answer;
        }
        platform.error = failure.error().message;
        platform.failure.code = failure.code;
    } catch (const Failure& failure) {
        platform.error = failure.error().message;
    }
    answer.platforms.push_back(std::move(platform));
    return answer;
}

Nothing tryDevice(const TryDevice& request, Call& call)
{
    const CudaApi& api = cuda();
    call.enter({"creating a context"});
    int handle = 0;
    cu::Object context = nullptr;
    checkCuda(api.deviceGet(&handle, request.address.device), "finding the device");
    checkCuda(api.retainContext(&context, handle), "creating a context");
    const auto release = [](const int* device) { cuda().releaseContext(*device); };
    const std::unique_ptr<const int, decltype(release)> retained(&handle);
    checkCuda(api.setContext(context), "entering a context");

    call.enter({"running a trivial kernel"});
    CuModule module;
    cu::Object kernel = nullptr;
    checkCuda(api.loadModule(module.receive(), trivialKernel, 0, nullptr, nullptr),
              "loading a trivial kernel");
    checkCuda(api.moduleFunction(&kernel, module.get(), "twice"), "finding the kernel");
    int value = 21;
    CuMemory memory;
    checkCuda(api.allocate(memory.receive(), sizeof value), "allocating 4 bytes");
    checkCuda(api.upload(memory.get(), &value, sizeof value), "copying to the device");
    cu::Address address = memory.get();
    void* arguments[] = {&address};
    checkCuda(api.launch(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr),
              "launching a trivial kernel");
    checkCuda(api.download(&value, address, sizeof value), "reading its result");
    if (value != 42)
        fail(Cause::Driver, concat("a kernel that doubles 21 gave ", value));
    return {};
}

} // namespace

void serveCudaQueries(Server& server)
{
    server.on<DescribeDriver>(describeDriver);
    server.on<TryDevice>(tryDevice);
}

} // namespace ks
