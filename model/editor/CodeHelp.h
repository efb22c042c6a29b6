// What clangd knows of the current experiment's code: completions, signatures, definitions and references.
#pragma once

#include "model/editor/LanguageServer.h"
#include "model/playground/Inspector.h"

namespace ks {

struct Completion {
    QString text;   ///< What is put in.
    QString label;  ///< With its parameters.
    QString detail; ///< Its type.
};

struct SignatureHelp {
    QString text;
    int from = 0, to = 0; ///< The parameter that is being written, in bytes.
};

/// Places count lines and bytes from 1. An answer comes later, or never if its asker is gone.
class CodeHelp : public QObject {
    Q_OBJECT
public:
    template <class T>
    struct Reply {
        QObject* asker;
        std::function<void(const T&)> take;
    };

    CodeHelp(OpenFiles& files, const CurrentExperiment& experiment, const DeviceChoice& devices,
             const Inspector& inspector);

    /// Whether it answers for that file now. It starts clangd if need be.
    bool knows(const Document& document);

    void complete(const Place& place, const Reply<std::vector<Completion>>& reply);
    void signature(const Place& place, const Reply<SignatureHelp>& reply);
    void hover(const Place& place, const Reply<QString>& reply);
    /// Of a name, or the file of an #include.
    void definition(const Place& place, const Reply<std::vector<Place>>& reply);
    void references(const Place& place, const Reply<std::vector<Place>>& reply);
    /// In all of the experiment's files, which it opens. Each gets one step of undo.
    void rename(const Place& place, const QString& old, const QString& name);

signals:
    /// Why something that the user asked for gave nothing.
    void noted(const QString& message);

private:
    void synchronise();
    void tell(const std::string& path, const std::string& text);
    void ask(const std::string& method, const Place& place, Json parameters, QObject* asker,
             const LanguageServer::Answer& answer);
    void askForPlaces(const std::string& method, const Place& place, const Reply<std::vector<Place>>& reply);
    void whenAllAreParsed(const std::function<void()>& act);
    void applyEdits(const Json& changes, const std::string& old);

    OpenFiles& m_files;
    const CurrentExperiment& m_experiment;
    const DeviceChoice& m_devices;
    const Inspector& m_inspector;
    std::vector<std::string> m_arguments;
    std::map<std::string, std::string> m_told; ///< The text that clangd has of each file.
    std::int64_t m_version = 0;
    LanguageServer m_server;
};

} // namespace ks
