// Brings a launcher's questions, such as ssh's for a password or about a host key, to the person at the
// window.
//
// SSH_ASKPASS names a link to the worker, in a private folder. Started by that name, the worker passes the
// question through a socket beside the link, and prints the answer.
#pragma once

#include "engine/common/system/Descriptor.h"
#include "engine/common/system/ScratchFolder.h"

#include <map>
#include <optional>
#include <string_view>

namespace ks {

struct Question {
    enum class Kind {
        Secret,  ///< A password, a passphrase or a code.
        Consent, ///< Whether to trust a host's key, or to use a key of one's own.
        Notice,  ///< "Touch your security key": it takes no answer.
    };

    Kind kind = Kind::Secret;
    std::string text;

    bool operator==(const Question&) const = default;
};

class Askpass {
public:
    explicit Askpass(const std::string& worker);

    /// For the launcher.
    std::map<std::string, std::optional<std::string>> environment() const;
    /// The question that waits for an answer now. Does not block.
    const std::optional<Question>& question();
    void answer(const std::string& text);

private:
    ScratchFolder m_folder;
    Descriptor m_listener, m_asker;
    std::string m_received;
    std::optional<Question> m_question;
};

bool isAskpass(std::string_view program);
/// The other end. Gives the exit code.
int runAskpass(const std::string& program, std::string_view prompt);

} // namespace ks
