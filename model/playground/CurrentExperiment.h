// The experiment of the current tab, read anew with each edit; forms change it through its text.
#pragma once

#include "engine/client/experiment/TomlOutline.h"
#include "engine/common/plan/Experiment.h"
#include "model/files/OpenFiles.h"

namespace ks {

class CurrentExperiment : public QObject {
    Q_OBJECT
public:
    explicit CurrentExperiment(OpenFiles& files);

    Document* document() const { return m_document; }
    /// The whole file; nothing while it is not TOML.
    const std::optional<Value>& root() const { return m_root; }
    const Value* value(const KeyPath& path) const;
    /// The last that could be read; error() says whether it is out of date.
    const std::optional<Experiment>& experiment() const { return m_experiment; }
    const std::optional<Error>& error() const { return m_error; }
    /// Nothing while there is an error.
    std::optional<Draft> draft() const;
    /// The experiment's text, and that of each open file that it uses, by path.
    std::map<std::string, std::string> texts() const;

    /// The text of every experiment that has a tab, by path.
    std::map<std::string, std::string> openExperiments() const;
    /// What the compiler found: the files that are included, and the arguments that a run guesses.
    void learn(const std::vector<std::string>& files, Value::Table guessed);
    /// Guesses stay out of the text, so that they follow the kernel until the user sets a value.
    const Value::Table& guessed() const { return m_guessed; }

    /// No value removes the setting. A key that it rules out goes too. See Document::change for `gesture`.
    void set(const KeyPath& path, const std::optional<Value>& value, const std::string& gesture = {});
    /// Fills a buffer from a picture or a data file, whose size it then takes.
    void setInputFile(const std::string& buffer, const std::string& path);
    /// As the experiment should spell it.
    std::string relativePath(const std::string& path) const;
    void applyWinner(const Configuration& winner);
    /// Puts those texts back, as edits that can be undone.
    void restore(const std::map<std::string, std::string>& texts);

signals:
    void switched();
    /// It, or a file that it uses.
    void edited();

private:
    void follow();
    void read();
    bool uses(const std::string& path) const;
    bool isBare() const;
    void leaveTemplate(const Document& source);
    std::string textWithGuessFor(const KeyPath& path) const;

    OpenFiles& m_files;
    Document* m_document = nullptr;
    std::optional<Value> m_root;
    std::optional<Experiment> m_experiment;
    std::optional<Error> m_error;
    std::vector<std::string> m_included;
    Value::Table m_guessed;
};

} // namespace ks
