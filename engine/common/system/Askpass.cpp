#include "engine/common/system/Askpass.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace ks {
namespace {

constexpr const char* askpassName = "kernelscope-askpass";
constexpr std::size_t longestPrompt = 4000;

/// Calls bind() or connect(). The folder is named by a descriptor, since its path may be too long for an
/// address.
Descriptor socketIn(const std::string& folder, int flags, int (*attach)(int, const sockaddr*, socklen_t))
{
    const Descriptor opened(open(folder.c_str(), O_PATH | O_CLOEXEC));
    Descriptor made(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0));
    sockaddr_un address{AF_UNIX};
    concat("/proc/self/fd/", opened.number(), "/socket").copy(address.sun_path, sizeof address.sun_path - 1);
    if (attach(made.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        return Descriptor();
    return made;
}

/// Both ways, a text ends with a zero byte.
void sendText(const Descriptor& to, const std::string& text)
{
    send(to.number(), text.c_str(), text.size() + 1, MSG_NOSIGNAL);
}

/// False at the end of the stream.
bool receiveText(const Descriptor& from, std::string& text)
{
    std::array<char, 8192> buffer;
    const ssize_t size = read(from.number(), buffer.data(), buffer.size());
    if (size > 0)
        text.append(buffer.data(), static_cast<std::size_t>(size));
    return size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR));
}

} // namespace

Askpass::Askpass(const std::string& worker) : m_listener(socketIn(m_folder.path(""), SOCK_NONBLOCK, bind))
{
    if (listen(m_listener.number(), 4) != 0 ||
        symlink(worker.c_str(), m_folder.path(askpassName).c_str()) != 0)
        fail(Cause::Driver, concat("cannot prepare for the launcher's questions in ", m_folder.path("")));
}

std::map<std::string, std::optional<std::string>> Askpass::environment() const
{
    return {{"SSH_ASKPASS", m_folder.path(askpassName)},
            {"SSH_ASKPASS_REQUIRE", "force"},
            {"SUDO_ASKPASS", m_folder.path(askpassName)}};
}

const std::optional<Question>& Askpass::question()
{
    if (m_asker && !receiveText(m_asker, m_received))
        m_asker = Descriptor();
    if (!m_asker) {
        m_received.clear();
        m_question.reset();
        m_asker = Descriptor(accept4(m_listener.number(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    }
    if (!m_question && m_received.size() > 1 && m_received.back() == '\0')
        m_question = {static_cast<Question::Kind>(m_received[0] - '0'), m_received.c_str() + 1};
    return m_question;
}

void Askpass::answer(const std::string& text)
{
    if (!m_question)
        return;
    sendText(m_asker, text);
    m_asker = Descriptor();
}

bool isAskpass(std::string_view program)
{
    return program.ends_with(concat('/', askpassName));
}

int runAskpass(const std::string& program, std::string_view prompt)
{
    const char* hint = std::getenv("SSH_ASKPASS_PROMPT");
    const std::string_view style = hint ? hint : "";
    const bool wantsConsent = style == "confirm" || contains(prompt, "(yes/no") || contains(prompt, "'yes'");
    const Question::Kind kind = style == "none" ? Question::Kind::Notice
                                : wantsConsent  ? Question::Kind::Consent
                                                : Question::Kind::Secret;
    const Descriptor window = socketIn(program.substr(0, program.rfind('/')), 0, connect);
    sendText(window, concat(static_cast<int>(kind), prompt.substr(0, longestPrompt)));
    std::string answer;
    while (!answer.ends_with('\0')) {
        if (!receiveText(window, answer))
            return 1;
    }
    return std::puts(answer.c_str()) < 0;
}

} // namespace ks
