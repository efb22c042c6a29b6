// Checks what a worker sends before anything indexes by it or follows it: a remote worker is not trusted.
#pragma once

#include "engine/common/device/Survey.h"
#include "engine/common/plan/RunResult.h"
#include "engine/common/source/Program.h"

namespace ks {

// These fail with Cause::Driver.
void validateReply(const Survey& survey);
void validateReply(const Build& build);
void validateReply(const RunResult& result);
void validateReply(const struct Resolved& resolved);

/// The window opens a problem's file when it is clicked. So a place in another file than these becomes a
/// part of its message.
void confinePlaces(RunResult& result, const Experiment& experiment, const std::vector<std::string>& sources);
/// The same with no files, and with a cause that exists.
Error confined(Error error);

/// Whether the experiment itself gives that name as a `file` or an `expect_file`.
bool namesDataFile(const Experiment& experiment, const std::string& name);

} // namespace ks
