#include "tests/support/Sandbox.h"

#include "engine/common/system/Paths.h"

#include <QProcess>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace ks::test {

namespace fs = std::filesystem;

Sandbox::Sandbox()
{
    qputenv("KERNELSCOPE_PYTHON", systemPython);
    qputenv("PYTHONWARNINGS", "ignore:Unable to import recommended hash"); // PyOpenCL's, in Debian 13
    qputenv("XDG_DATA_HOME", path(".data").c_str());
    qputenv("XDG_CONFIG_HOME", path(".config").c_str());
    qputenv("XDG_STATE_HOME", path(".state").c_str());
}

std::string Sandbox::path(const std::string& name) const
{
    return m_folder.path().toStdString() + (name.empty() ? "" : "/" + name);
}

std::string Sandbox::write(const std::string& name, std::string_view content) const
{
    fs::create_directories(fs::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << content;
    return path(name);
}

std::string Sandbox::read(const std::string& name) const
{
    std::ostringstream text;
    text << std::ifstream(path(name), std::ios::binary).rdbuf();
    return text.str();
}

Outcome Sandbox::run(const std::vector<std::string>& arguments,
                     const std::map<std::string, std::string>& environment) const
{
    QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
    for (const auto& [name, value] : environment)
        variables.insert(QString::fromStdString(name), QString::fromStdString(value));
    QStringList words;
    for (const std::string& argument : arguments)
        words << QString::fromStdString(argument);

    QProcess process;
    process.setProcessEnvironment(variables);
    process.setWorkingDirectory(m_folder.path());
    process.start(QString::fromStdString(buildPath("bin/kernelscope")), words);
    const bool exited = process.waitForFinished(300'000) && process.exitStatus() == QProcess::NormalExit;
    return {exited ? process.exitCode() : -1, process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

std::string sourcePath(const std::string& relative)
{
    return fs::path(KS_SOURCE_DIR) / relative;
}

std::string buildPath(const std::string& relative)
{
    return fs::path(ownExecutable()).parent_path().parent_path() / relative;
}

std::string capturable(const std::string& program)
{
    return buildPath("tests/captured/" + program);
}

Error errorOf(const std::function<void()>& action)
{
    try {
        action();
    } catch (const Failure& failure) {
        return failure.error();
    }
    return {};
}

} // namespace ks::test
