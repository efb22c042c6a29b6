// Errors as values: what went wrong, where, and whose fault it is.
#pragma once

#include "engine/common/base/Fields.h"

#include <exception>
#include <string>

namespace ks {

/// Decides a run's status and a command's exit code.
enum class Cause {
    Usage,    ///< Wrong usage, a bad file, or a request past a limit.
    NoDevice, ///< No device matches the selector or the requirement.
    Driver,   ///< The driver or the link to the machine failed.
    Build,
    Fault,
    Timeout,
    Cancelled,
};

KS_ENUM(Cause, Usage, NoDevice, Driver, Build, Fault, Timeout, Cancelled)

struct Place {
    std::string file;
    int line = 0;    ///< From 1; 0 if unknown.
    int column = 0;  ///< From 1; 0 if unknown.
    std::string key; ///< In an experiment, the setting: "args.x.fill", "launch.0.global".

    bool operator==(const Place&) const = default;
    KS_FIELDS(file, line, column, key)
};

struct Error {
    Cause cause = Cause::Usage;
    std::string message;
    Place place;

    KS_FIELDS(cause, message, place)
};

/// Carries an Error up to the edge of a job or a request, where it becomes a value again.
class Failure : public std::exception {
public:
    explicit Failure(Error error);
    const Error& error() const { return m_error; }
    const char* what() const noexcept override { return m_description.c_str(); }

private:
    Error m_error;
    std::string m_description;
};

[[noreturn]] void fail(Cause cause, std::string message, Place place = {});

/// The exception being handled, of whatever type, as an Error.
Error currentError();

std::string describe(const Place& place); ///< "saxpy.toml:3:9"
std::string describe(const Error& error); ///< "saxpy.toml:3:9: args.x.fill: message"
int exitCode(Cause cause);

} // namespace ks
