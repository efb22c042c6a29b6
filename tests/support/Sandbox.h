// A scratch folder for a test, and a way to run the real program in it.
#pragma once

#include "engine/common/base/Error.h"
#include "engine/common/base/Json.h"

#include <QFloat16> // QCOMPARE on JSON values needs the complete type
#include <QStringList>
#include <QTemporaryDir>
#include <QTest>

#include <map>
#include <optional>

namespace ks::test {

struct Outcome {
    int exitCode = -1;
    std::string out, err;

    Json json() const { return parseJson(out, "stdout"); }
};

/// While one lives, the user's data and settings folders are inside it.
class Sandbox {
public:
    Sandbox();

    std::string path(const std::string& name = {}) const;
    /// Creates the folders above it too, and gives the full path.
    std::string write(const std::string& name, std::string_view content) const;
    std::string read(const std::string& name) const;

    /// Runs kernelscope with the sandbox as its working folder.
    Outcome run(const std::vector<std::string>& arguments,
                const std::map<std::string, std::string>& environment = {}) const;

private:
    QTemporaryDir m_folder;
};

/// The distribution's, which has the NumPy and PyOpenCL that the installer adds. Sandboxes run scripts with
/// it.
inline constexpr const char* systemPython = "/usr/bin/python3";

std::string sourcePath(const std::string& relative); ///< In the repository.
std::string buildPath(const std::string& relative);  ///< "bin/kernelscope"
/// "python3" or "clinfo", started so that it can load the recorder of this build.
std::string capturable(const std::string& program);

/// The error that `action` fails with; one with an empty message if it does not fail.
Error errorOf(const std::function<void()>& action);

} // namespace ks::test

#define KS_CONTAINS(text, part)                                                                              \
    do {                                                                                                     \
        const std::string whole(text); /* NOLINT(performance-unnecessary-copy-initialization) */             \
        QVERIFY2(whole.find(part) != std::string::npos, whole.substr(0, 3000).c_str());                      \
    } while (false)

template <>
inline char* QTest::toString(const std::string& text)
{
    return qstrdup(text.c_str());
}

template <>
inline char* QTest::toString(const ks::Json& json)
{
    return qstrdup(ks::jsonText(json, -1).c_str());
}
