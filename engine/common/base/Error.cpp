#include "engine/common/base/Error.h"

#include "engine/common/base/Text.h"

#include <new>

namespace ks {

Failure::Failure(Error error) : m_error(std::move(error)), m_description(describe(m_error)) {}

void fail(Cause cause, std::string message, Place place)
{
    throw Failure({cause, std::move(message), std::move(place)});
}

Error currentError()
{
    try {
        throw;
    } catch (const Failure& failure) {
        return failure.error();
    } catch (const std::bad_alloc&) {
        return {Cause::Usage, "out of host memory"};
    } catch (const std::exception& exception) {
        return {Cause::Driver, concat("internal error: ", exception.what())};
    }
}

std::string describe(const Place& place)
{
    std::string text = place.file;
    if (place.line > 0)
        text += concat(text.empty() ? "line " : ":", place.line);
    if (place.line > 0 && place.column > 0)
        text += concat(":", place.column);
    return text;
}

std::string describe(const Error& error)
{
    std::string text;
    for (const std::string& part : {describe(error.place), error.place.key}) {
        if (!part.empty())
            text += part + ": ";
    }
    return text + error.message;
}

int exitCode(Cause cause)
{
    switch (cause) {
    case Cause::Usage: return 2;
    case Cause::NoDevice: return 3;
    case Cause::Driver: return 4;
    case Cause::Cancelled: return 130;
    default: return 1;
    }
}

} // namespace ks
