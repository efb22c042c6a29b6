// A clangd, and the messages to and from it. Nothing here waits for it.
#pragma once

#include "engine/common/base/Json.h"

#include <QProcess>
#include <QTimer>

#include <functional>
#include <map>

namespace ks {

/// One that crashes, or leaves a request unanswered for long, is started again, three times at most.
class LanguageServer : public QObject {
    Q_OBJECT
public:
    /// Gets the reply's `result`, or else null and why. It is called once.
    using Answer = std::function<void(const Json& result, const QString& problem)>;

    LanguageServer();
    ~LanguageServer() override;

    /// Does nothing if it runs, is not installed, or has failed too often.
    void start();
    bool isReady() const { return m_ready; }

    void notify(const std::string& method, const Json& parameters);
    void request(const std::string& method, const Json& parameters, Answer answer);

signals:
    /// A new one knows no file yet.
    void readyChanged();

private:
    void read();
    void forget();

    QProcess m_process;
    QTimer m_patience;
    std::string m_received;
    std::map<std::int64_t, Answer> m_waiting;
    std::int64_t m_lastId = 0;
    int m_starts = 0;
    bool m_ready = false;
};

} // namespace ks
