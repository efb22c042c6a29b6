// Follows kernels and their arguments, memory objects, samplers, queues and user events.
#include "engine/backends/opencl/recorder/LayerState.h"

namespace ks::capture::opencl {
namespace {

/// Changes the layer's state under its lock.
template <class Change>
void update(const Change& change)
{
    quietly([&] {
        const std::scoped_lock lock(layer().mutex);
        change(layer());
    });
}

/// Stands for the table's entry `Entry`, which creates a handle of that kind.
template <auto Entry, HandleKind Kind, class Handle, class... Arguments>
Handle createHandle(Arguments... arguments)
{
    Handle handle = (layer().driver.*Entry)(arguments...);
    if (handle)
        update([&](LayerState& state) { state.handles[handle] = Kind; });
    return handle;
}

template <auto... Entries>
void hookMemoryCreation(cl_icd_dispatch& table)
{
    ((table.*Entries = createHandle<Entries, HandleKind::Memory>), ...);
}

void noteKernel(cl_kernel kernel, cl_program program)
{
    update([&](LayerState& state) {
        state.kernels[kernel] = {.name =
                                     textOf(state.driver.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME),
                                 .program = state.programs[program]};
    });
}

cl_kernel createKernel(cl_program program, const char* name, cl_int* code)
{
    cl_kernel kernel = layer().driver.clCreateKernel(program, name, code);
    if (kernel)
        noteKernel(kernel, program);
    return kernel;
}

cl_int createKernels(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* countReturned)
{
    cl_uint own = 0;
    cl_uint* count = countReturned ? countReturned : &own;
    const cl_int code = layer().driver.clCreateKernelsInProgram(program, room, kernels, count);
    for (cl_uint k = 0; code == CL_SUCCESS && kernels && k < *count; ++k)
        noteKernel(kernels[k], program);
    return code;
}

cl_kernel cloneKernel(cl_kernel original, cl_int* code)
{
    cl_kernel kernel = layer().driver.clCloneKernel(original, code);
    if (kernel)
        update([&](LayerState& state) { state.kernels[kernel] = KernelState(state.kernels[original]); });
    return kernel;
}

void noteArgument(cl_kernel kernel, cl_uint index, size_t size, const void* value, bool isSvm)
{
    update([&](LayerState& state) {
        std::vector<ArgumentState>& arguments = state.kernels[kernel].arguments;
        arguments.resize(std::max<std::size_t>(arguments.size(), index + 1));
        const auto* bytes = static_cast<const std::uint8_t*>(value);
        arguments[index].bytes.assign(bytes, bytes ? bytes + size : bytes);
        arguments[index].size = size;
        arguments[index].isSvm = isSvm;
    });
}

cl_int setArgument(cl_kernel kernel, cl_uint index, size_t size, const void* value)
{
    const cl_int code = layer().driver.clSetKernelArg(kernel, index, size, value);
    if (code == CL_SUCCESS)
        noteArgument(kernel, index, size, value, false);
    return code;
}

cl_int setSvmArgument(cl_kernel kernel, cl_uint index, const void* pointer)
{
    const cl_int code = layer().driver.clSetKernelArgSVMPointer(kernel, index, pointer);
    if (code == CL_SUCCESS)
        noteArgument(kernel, index, sizeof pointer, static_cast<const void*>(&pointer), true);
    return code;
}

cl_int setExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void* value)
{
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
        update([&](LayerState& state) { state.kernels[kernel].reachesSvm = size > 0; });
    return layer().driver.clSetKernelExecInfo(kernel, name, size, value);
}

void* allocateSvm(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    void* pointer = layer().driver.clSVMAlloc(context, flags, size, alignment);
    const auto start = reinterpret_cast<std::uintptr_t>(pointer);
    if (pointer)
        update([&](LayerState& state) {
            // Whatever began in that range has been freed.
            state.svm.erase(state.svm.lower_bound(start), state.svm.lower_bound(start + size));
            state.svm[start] = size;
        });
    return pointer;
}

void countQueue(cl_command_queue queue, int references)
{
    update([&](LayerState& state) {
        if (queue && (state.queues[queue] += references) <= 0)
            state.queues.erase(queue);
    });
}

// Launches are timed by their events, so every queue gets profiling.

cl_command_queue createQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                             cl_int* code)
{
    cl_command_queue queue =
        layer().driver.clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE, code);
    countQueue(queue, 1);
    return queue;
}

cl_command_queue createQueueWithProperties(cl_context context, cl_device_id device,
                                           const cl_queue_properties* given, cl_int* code)
{
    std::vector<cl_queue_properties> properties = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
    for (const cl_queue_properties* pair = given; pair && *pair; pair += 2) {
        if (pair[0] == CL_QUEUE_PROPERTIES)
            properties[1] |= pair[1];
        else
            properties.insert(properties.end(), pair, pair + 2);
    }
    properties.push_back(0);
    const bool onDevice = (properties[1] & CL_QUEUE_ON_DEVICE) != 0;
    cl_command_queue queue = layer().driver.clCreateCommandQueueWithProperties(
        context, device, onDevice ? given : properties.data(), code);
    countQueue(onDevice ? nullptr : queue, 1);
    return queue;
}

cl_int retainQueue(cl_command_queue queue)
{
    const cl_int code = layer().driver.clRetainCommandQueue(queue);
    countQueue(code == CL_SUCCESS ? queue : nullptr, 1);
    return code;
}

cl_int releaseQueue(cl_command_queue queue)
{
    countQueue(queue, -1);
    return layer().driver.clReleaseCommandQueue(queue);
}

cl_event createUserEvent(cl_context context, cl_int* code)
{
    cl_event event = layer().driver.clCreateUserEvent(context, code);
    update([&](LayerState& state) { state.openUserEvents += event != nullptr; });
    return event;
}

cl_int setUserEventStatus(cl_event event, cl_int status)
{
    const cl_int code = layer().driver.clSetUserEventStatus(event, status);
    update([&](LayerState& state) { state.openUserEvents -= code == CL_SUCCESS; });
    return code;
}

} // namespace

void hookObjects(cl_icd_dispatch& table)
{
    using Table = cl_icd_dispatch;
    table.clCreateKernel = createKernel;
    table.clCreateKernelsInProgram = createKernels;
    table.clCloneKernel = cloneKernel;
    table.clCreateCommandQueue = createQueue;
    table.clCreateCommandQueueWithProperties = createQueueWithProperties;
    if (Recorder::instance()->settings().listOnly)
        return;
    hookMemoryCreation<&Table::clCreateBuffer, &Table::clCreateSubBuffer,
                       &Table::clCreateBufferWithProperties, &Table::clCreateImage, &Table::clCreateImage2D,
                       &Table::clCreateImage3D, &Table::clCreateImageWithProperties, &Table::clCreatePipe>(
        table);
    table.clCreateSampler = createHandle<&Table::clCreateSampler, HandleKind::Sampler>;
    table.clCreateSamplerWithProperties =
        createHandle<&Table::clCreateSamplerWithProperties, HandleKind::Sampler>;
    table.clSetKernelArg = setArgument;
    table.clSetKernelArgSVMPointer = setSvmArgument;
    table.clSetKernelExecInfo = setExecInfo;
    table.clSVMAlloc = allocateSvm;
    table.clRetainCommandQueue = retainQueue;
    table.clReleaseCommandQueue = releaseQueue;
    table.clCreateUserEvent = createUserEvent;
    table.clSetUserEventStatus = setUserEventStatus;
}

} // namespace ks::capture::opencl
