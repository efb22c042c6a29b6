// Runs the commands that the README and the manual show, and follows their links.
#include "engine/client/files/Files.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/Process.h"
#include "tests/support/Sandbox.h"

#include <QDir>
#include <QRegularExpression>

#include <filesystem>

using namespace ks;
using namespace ks::test;

namespace {

QString pageText(const QString& page)
{
    return QString::fromStdString(readText(sourcePath(page.toStdString()), 1 << 20));
}

/// installer/prove runs those that build or install, and tst_remote tries launchers against real servers.
bool isRunHere(const QString& line)
{
    return line.contains(QRegularExpression("^(kernelscope|installer/run|sed) +[^ #]")) &&
           !line.contains("--via");
}

/// A comment may end in "exit code 1", or allow it with "exit code 1 if …".
bool endedAsShown(const QString& line, int code)
{
    const auto shown = QRegularExpression("#.*exit code (\\d+)( if)?").match(line);
    return code == shown.captured(1).toInt() || (code == 0 && shown.hasCaptured(2));
}

void addPages()
{
    QTest::addColumn<QString>("page");
    QTest::newRow("README.md") << "README.md";
    for (const QString& name : QDir(sourcePath("docs").c_str()).entryList({"*.md"}))
        QTest::newRow(qPrintable(name)) << "docs/" + name;
}

} // namespace

class DocsTest : public QObject {
    Q_OBJECT

    int m_commands = 0;

private slots:
    void commandsWork_data() { addPages(); }

    /// Each page starts in a folder that has only the resources. A block marked file=NAME is saved there.
    void commandsWork()
    {
        QFETCH(QString, page);
        const Sandbox box;
        std::filesystem::copy(sourcePath("resources"), box.path("resources"),
                              std::filesystem::copy_options::recursive);
        const QRegularExpression fenced("^```(\\w*)(?: file=(\\S+))?\n(.*?)^```$",
                                        QRegularExpression::MultilineOption |
                                            QRegularExpression::DotMatchesEverythingOption);
        for (const QRegularExpressionMatch& block : fenced.globalMatch(pageText(page))) {
            if (block.hasCaptured(2))
                box.write(block.captured(2).toStdString(), block.captured(3).toStdString());
            for (QString line : block.captured(1) == "sh" ? block.captured(3).split('\n') : QStringList()) {
                if (!isRunHere(line))
                    continue;
                const std::string command = line.replace("installer/run", "kernelscope").toStdString();
                const ProgramOutcome outcome =
                    runProgram({"env", "-u", "DISPLAY", "-u", "QT_QPA_PLATFORM", "-C", box.path(), "sh", "-c",
                                "PATH=$0:$PATH; " + command, buildPath("bin")},
                               240);
                QVERIFY2(
                    endedAsShown(line, outcome.exitCode),
                    concat(command, "\nexit code ", outcome.exitCode, '\n', outcome.output, outcome.errors)
                        .c_str());
                ++m_commands;
            }
        }
    }

    void theCommandsWereFound() { QVERIFY(m_commands >= 25); }

    void linksLeadSomewhere_data() { addPages(); }

    void linksLeadSomewhere()
    {
        QFETCH(QString, page);
        const QRegularExpression link("\\]\\((?!http)([^)#]*)(?:#([^)]*))?\\)");
        const QRegularExpression code("```.*?```", QRegularExpression::DotMatchesEverythingOption);
        for (const QRegularExpressionMatch& match : link.globalMatch(pageText(page).remove(code))) {
            const QString target =
                match.captured(1).isEmpty() ? page : QFileInfo(page).path() + '/' + match.captured(1);
            QVERIFY2(std::filesystem::exists(sourcePath(target.toStdString())), qPrintable(match.captured()));
            if (match.hasCaptured(2)) {
                const QString headings = pageText(target).toLower().remove(QRegularExpression("[^\\w\n #-]"));
                QVERIFY2(QString(headings).replace(' ', '-').contains("#-" + match.captured(2) + '\n'),
                         qPrintable(match.captured()));
            }
        }
    }

    void bashCompletesCommandsFlagsAndSelectors()
    {
        const Sandbox box;
        const std::string script = box.write("completion", box.run({"--generate", "bash"}).out);
        const auto offered = [&](const std::string& words) {
            return runProgram({"bash", "-c",
                               concat(". \"$0\"; COMP_WORDS=(kernelscope ", words,
                                      "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _kernelscope; echo -n "
                                      "${COMPREPLY[*]}"),
                               script},
                              30)
                .output;
        };
        QCOMPARE(offered("d"), "devices doctor draft");
        QCOMPARE(offered("tune x.cl --bud"), "--budget");
        QCOMPARE(offered("run --bud"), "");
        QCOMPARE(offered("bench --device c"), "cuda cpu");
    }
};

QTEST_GUILESS_MAIN(DocsTest)
#include "tst_docs.moc"
