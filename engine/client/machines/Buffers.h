// Fetches from the buffers that a worker keeps of a run. These calls block: make them inside an Engine job.
#pragma once

#include "engine/common/plan/RunResult.h"
#include "engine/common/protocol/ViewMessages.h"

#include <stop_token>

namespace ks {

class Machine;

BufferSlice readSlice(Machine& machine, const ReadSlice& request, const std::stop_token& stop);
BufferSummary summariseBuffer(Machine& machine, const SummariseBuffer& request, const std::stop_token& stop);
BufferPicture drawBuffer(Machine& machine, const DrawBuffer& request, const std::stop_token& stop);
std::optional<std::uint64_t> findMismatch(Machine& machine, const FindMismatch& request,
                                          const std::stop_token& stop);

/// Fails, listing the others, if the run has no such buffer.
const BufferResult& bufferNamed(const RunResult& run, const std::string& name);
/// For PictureQuery::width: where a flat buffer has an element for each work-item of a 2D launch; otherwise
/// 0.
std::uint64_t pictureWidth(const RunResult& run, const BufferResult& buffer);

/// As it was after the first execution, in the device's layout.
Bytes readWholeBuffer(Machine& machine, const RunResult& run, const std::string& name,
                      const std::stop_token& stop);
/// Fails if the extension promises a format that cannot be written.
void checkSaveFormat(const std::string& path);
/// As .npy, .csv, a picture or raw bytes, by the path's extension.
void saveBuffer(Machine& machine, const RunResult& run, const std::string& name, const std::string& path,
                const std::stop_token& stop, Moment moment = Moment::After);

} // namespace ks
