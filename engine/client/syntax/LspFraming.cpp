#include "engine/client/syntax/LspFraming.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"

namespace ks::syntax {

std::string lspFrame(const Json& message)
{
    const std::string body = jsonText(message, -1);
    return concat("Content-Length: ", body.size(), "\r\n\r\n", body);
}

std::optional<Json> takeLspMessage(std::string& received)
{
    constexpr std::size_t maxHeader = 1024;
    constexpr std::int64_t maxBody = 64 << 20;
    constexpr std::string_view field = "Content-Length:";
    const std::size_t end = received.find("\r\n\r\n");
    if (end == std::string::npos && received.size() < maxHeader)
        return std::nullopt;
    std::int64_t length = -1;
    for (const std::string& line : split(received.substr(0, std::min(end, maxHeader)), '\n'))
        length =
            line.starts_with(field) ? parseInteger(trimmed(line.substr(field.size()))).value_or(-1) : length;
    if (end > maxHeader || length < 0 || length > maxBody)
        fail(Cause::Driver, "the language server sent something that is no message");
    const auto size = static_cast<std::size_t>(length);
    if (received.size() < end + 4 + size)
        return std::nullopt;
    Json message = parseJson(std::string_view(received).substr(end + 4, size), "the language server");
    received.erase(0, end + 4 + size);
    return message;
}

} // namespace ks::syntax
