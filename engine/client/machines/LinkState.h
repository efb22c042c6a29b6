// How the link to another machine stands, and how it is to be made.
#pragma once

#include <string>

namespace ks {

struct LinkState {
    enum class Kind {
        Idle, ///< Not connected yet, or no longer wanted.
        Connecting,
        Waiting, ///< The launcher is taking long.
        AsksSecret,
        AsksConsent,
        Queued,
        Sending, ///< The worker is on its way there.
        Connected,
        Silent, ///< A third of the time has passed after which it counts as lost.
        Lost,
        Mismatch,
        Failed,
    };

    Kind kind = Kind::Idle;
    std::string text;   ///< The question, the launcher's words or the error; may be empty.
    std::string banner; ///< What the login printed.

    bool isUp() const { return kind == Kind::Connected || kind == Kind::Silent; }
    bool isBroken() const { return kind >= Kind::Lost; }
    bool isDown() const { return kind == Kind::Idle || isBroken(); }
    bool asks() const { return kind == Kind::AsksSecret || kind == Kind::AsksConsent; }
    bool operator==(const LinkState&) const = default;
};

struct LinkOptions {
    bool relaysQuestions = false; ///< They become states. Otherwise the launcher may ask on our terminal.
    double connectLimit = 0;      ///< Seconds; 0 waits for as long as a queue or a person takes.
};

} // namespace ks
