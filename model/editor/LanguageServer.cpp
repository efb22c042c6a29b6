#include "model/editor/LanguageServer.h"

#include "engine/client/syntax/LspFraming.h"
#include "engine/common/base/Text.h"
#include "model/QtText.h"

#include <QStandardPaths>

namespace ks {
namespace {

constexpr int maxStarts = 4, patienceForAnswer = 15'000; // ms

QString findClangd()
{
    if (qEnvironmentVariableIsSet("KERNELSCOPE_CLANGD"))
        return qEnvironmentVariable("KERNELSCOPE_CLANGD");
    QString found = QStandardPaths::findExecutable("clangd");
    for (int version = 30; found.isEmpty() && version >= 14; --version)
        found = QStandardPaths::findExecutable(QStringLiteral("clangd-%1").arg(version));
    return found;
}

} // namespace

LanguageServer::LanguageServer()
{
    m_process.setStandardErrorFile(QProcess::nullDevice());
    m_patience.setSingleShot(true);
    connect(&m_patience, &QTimer::timeout, &m_process, &QProcess::kill);
    connect(&m_process, &QProcess::readyReadStandardOutput, this, &LanguageServer::read);
    connect(&m_process, &QProcess::stateChanged, this, [this](QProcess::ProcessState state) {
        if (state == QProcess::NotRunning)
            forget();
    });
}

LanguageServer::~LanguageServer()
{
    m_process.disconnect(this);
    m_process.kill();
    m_process.waitForFinished(1000);
}

void LanguageServer::start()
{
    if (m_process.state() != QProcess::NotRunning || m_starts >= maxStarts)
        return;
    const QString program = findClangd();
    m_starts = program.isEmpty() ? maxStarts : m_starts + 1;
    if (program.isEmpty())
        return;
    // A stranger's folder gets no say through a .clangd file or a compile database.
    m_process.start(program, {"--enable-config=false", "--compile_args_from=lsp", "--background-index=false",
                              "--clang-tidy=false", "--header-insertion=never", "--offset-encoding=utf-8",
                              "--completion-style=bundled", "--pch-storage=memory", "--limit-results=200",
                              "--completion-parse=always", "--use-dirty-headers", "--log=error", "-j=2"});
    request("initialize", {{"capabilities", Json::object()}}, [this](const Json& result, const QString&) {
        if (result.is_null())
            return;
        notify("initialized", Json::object());
        m_ready = true;
        emit readyChanged();
    });
}

void LanguageServer::notify(const std::string& method, const Json& parameters)
{
    if (m_process.state() != QProcess::NotRunning)
        m_process.write(QByteArray::fromStdString(
            syntax::lspFrame({{"jsonrpc", "2.0"}, {"method", method}, {"params", parameters}})));
}

void LanguageServer::request(const std::string& method, const Json& parameters, Answer answer)
{
    if (m_process.state() == QProcess::NotRunning)
        return answer({}, tr("This needs clangd, which is not installed or does not work."));
    m_waiting[++m_lastId] = std::move(answer);
    m_process.write(QByteArray::fromStdString(syntax::lspFrame(
        {{"jsonrpc", "2.0"}, {"id", m_lastId}, {"method", method}, {"params", parameters}})));
    if (!m_patience.isActive())
        m_patience.start(patienceForAnswer);
}

void LanguageServer::read()
{
    m_received += m_process.readAllStandardOutput().toStdString();
    try {
        while (const std::optional<Json> message = syntax::takeLspMessage(m_received)) {
            if (message->contains("method"))
                continue; // its errors too: the driver's compiler has the last word
            const auto waiting = m_waiting.extract(message->at("id").get<std::int64_t>());
            m_waiting.empty() ? m_patience.stop() : m_patience.start(patienceForAnswer);
            if (waiting)
                waiting.mapped()(message->value("result", Json()),
                                 sentence(message->value("error", Json::object()).value("message", "")));
        }
    } catch (const std::exception&) {
        m_process.kill(); // it does not keep to the protocol
    }
}

void LanguageServer::forget()
{
    m_patience.stop();
    m_received.clear();
    if (std::exchange(m_ready, false))
        emit readyChanged();
    for (const auto& [id, answer] : std::exchange(m_waiting, {}))
        answer({}, tr("clangd has stopped."));
}

} // namespace ks
