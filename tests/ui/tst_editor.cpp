// Writing a kernel in the window: indentation, brackets, finding, going places, and clangd's help.
#include "engine/common/base/Text.h"
#include "model/editor/Indentation.h"
#include "tests/support/Sandbox.h"
#include "tests/ui/WindowDriver.h"

#include <QMenuBar>
#include <QSignalSpy>
#include <QStandardPaths>
#include <QTreeWidget>

#include <sys/stat.h>

using namespace ks;
using namespace ks::test;

namespace {

constexpr Qt::KeyboardModifiers both = Qt::ControlModifier | Qt::ShiftModifier;

/// With a pause after each key, as a person types.
void type(WindowDriver& user, const QString& text)
{
    user.editor().setFocus();
    for (const QChar key : text) {
        if (key == u'\n') {
            QTest::keyClick(&user.editor(), Qt::Key_Escape);
            QTest::keyClick(&user.editor(), Qt::Key_Return);
        } else {
            QTest::keyClick(&user.editor(), key.toLatin1());
        }
        QCoreApplication::processEvents();
    }
}

void placeCaretIn(WindowDriver& user, const std::string& word)
{
    user.editor().setFocus();
    user.editor().setCaret(static_cast<int>(user.editor().contents().find(word) + 1));
}

QStringList rowsOf(const QTreeWidget& list, int column)
{
    QStringList rows;
    for (int row = 0; row < list.topLevelItemCount(); ++row)
        rows << list.topLevelItem(row)->text(column);
    return rows;
}

void pick(WindowDriver& user, const QString& text)
{
    user.fill("picker", text);
    user.press(Qt::Key_Return, {});
}

} // namespace

class EditorTest : public QObject {
    Q_OBJECT

    std::optional<Sandbox> m_box; ///< A new one for each test, or its window would get the last one's tabs.

    /// A kernel with a header in another folder and a macro, which only the experiment knows of.
    std::string writeProject(bool cuda)
    {
        const std::string source = cuda ? "p/k.cu" : "p/k.cl";
        m_box->write("p/inc/body.h", concat("typedef struct { float mass, charge; } Body;\n#if SCALED\n",
                                            cuda ? "__device__ " : "",
                                            "float weigh(Body body, float gravity) "
                                            "{ return body.mass * gravity; }\n#endif\n"));
        m_box->write(source,
                     concat("#include \"body.h\"\n", cuda ? "__global__ void k(" : "kernel void k(global ",
                            "float* y)\n{\n    Body one = {1, 2}; /* é */ y[0] = weigh(one, 2);\n}\n"));
        return m_box->write("p/k.toml", concat("source = '", source.substr(2),
                                               "'\noptions = '-I inc'\n[defines]\nSCALED = 1\n"));
    }

private slots:
    void init() { m_box.emplace(); }

    void typingGivesTheUsualLayout_data()
    {
        QTest::addColumn<QString>("laidOut");
        QTest::newRow("loops")
            << "void f(int n,\n       int m)\n{\n    for (int i = 0; i < n; ++i) a[i] = 0;\n"
               "    for (;;)\n        if (n)\n            g();\n        else\n            h();\n"
               "    int x = 1\n        + 2;\n    if (m) {\n        n = 0; // {\n    } else {\n"
               "        n = 1;\n    }\n    return;\n}\nint after;";
        QTest::newRow("labels")
            << "void f()\n{\n    switch (n) {\n    case 1:\n        g();\n        break;\n    default:\n"
               "        h();\n    }\n    while (n)\n    {\n        g();\n    }\n}";
    }

    void typingGivesTheUsualLayout()
    {
        QFETCH(QString, laidOut);
        WindowDriver user({m_box->write(concat(QTest::currentDataTag(), ".cl"), "")});
        type(user, QString(laidOut).replace(QRegularExpression("\n +"), "\n").replace("// {", "// {}"));
        QCOMPARE(user.editor().text(), laidOut.replace("// {", "// {}"));
    }

    void bracketsCloseAndGoTogether()
    {
        WindowDriver user({m_box->write("brackets.cl", "")});
        type(user, "f(a[");
        QCOMPARE(user.editor().text(), "f(a[])");
        user.press(Qt::Key_Backspace, {});
        QCOMPARE(user.editor().text(), "f(a)");
        type(user, ") {\ng();");
        QCOMPARE(user.editor().text(), "f(a) {\n    g();\n}");
        QCOMPARE(indentationStepOf("f() {\n  g();\n}"), 2);
    }

    void patternsAreCountedAndReplaced()
    {
        WindowDriver user({m_box->write("find.cl", "// é\na[1] = b[22] + B[3];\n")});
        user.press(Qt::Key_H);
        user.click("Regular expression");
        user.fill("Find", "b\\[(\\d+)\\]");
        QCOMPARE(user.label("found"), "1 of 2");
        QCOMPARE(user.editor().selectedText(), "b[22]");
        user.fill("Replace with", "at($1)");
        user.click("Replace All");
        QCOMPARE(user.editor().text(), "// é\na[1] = at(22) + at(3);\n");
        user.fill("Find", "(");
        QCOMPARE(user.label("found"), "Not a pattern");
    }

    void filesLinesAndCommandsAreReachedByName()
    {
        WindowDriver user({writeProject(false)});
        WindowDriver::waitFor([&] { return user.workspace.inspector.inspection().built; }, "the build");
        QCOMPARE(user.find<QTabBar>("Open files")->count(), 1);
        QCOMPARE(user.find<QTreeWidget>("Files")->topLevelItem(0)->childCount(), 3);
        const bool wasExperiment = user.editor().file().isExperiment();
        user.press(Qt::Key_E);
        QCOMPARE(user.editor().file().isExperiment(), !wasExperiment);

        user.press(Qt::Key_F);
        user.fill("Find", "weigh");
        user.click("Find in all files");
        QCOMPARE(rowsOf(*user.find<QTreeWidget>("choices"), 1), QStringList({"body.h:3", "k.cl:4"}));
        user.press(Qt::Key_Escape, {});

        user.press(Qt::Key_P);
        pick(user, "bdy");
        QCOMPARE(user.editor().file().path(), m_box->path("p/inc/body.h"));
        user.press(Qt::Key_G);
        pick(user, "3:7");
        user.press(Qt::Key_P, both);
        pick(user, "toggle comm");
        QVERIFY(user.editor().text(2).startsWith("// float weigh"));
        user.editor().undo();
    }

    void noTwoCommandsShareAKey()
    {
        WindowDriver user({writeProject(false)});
        std::map<QString, QString> owners;
        for (const QMenu* menu : user.window.menuBar()->findChildren<QMenu*>()) {
            for (const QAction* action : menu->actions()) {
                if (action->isEnabled() && !action->shortcut().isEmpty())
                    QCOMPARE(owners.emplace(action->shortcut().toString(), action->text()).first->second,
                             action->text());
            }
        }
        QVERIFY(owners.size() > 20);
    }

    void clangdKnowsTheExperiment_data()
    {
        QTest::addColumn<bool>("cuda");
        QTest::newRow("OpenCL") << false;
        QTest::newRow("CUDA") << true;
    }

    void clangdKnowsTheExperiment()
    {
        QFETCH(bool, cuda);
        if (QStandardPaths::findExecutable("clangd-19").isEmpty() &&
            QStandardPaths::findExecutable("clangd").isEmpty())
            QSKIP("needs clangd");
        WindowDriver user({writeProject(cuda)});
        user.window.playground().editors().goTo({m_box->path(cuda ? "p/k.cu" : "p/k.cl"), 4, 1});
        Editor& kernel = user.editor();
        WindowDriver::waitFor([&] { return user.workspace.help.knows(kernel.file()); }, "clangd");
        QSignalSpy notes(&user.workspace, &Workspace::noted);

        placeCaretIn(user, "weigh");
        user.press(Qt::Key_F12, {});
        WindowDriver::waitFor([&] { return &user.editor() != &kernel; }, "the definition");
        QCOMPARE(user.editor().placeAt(user.editor().caret()).line, 3);
        user.workspace.files.setCurrent(&kernel.file());

        QString hover;
        user.workspace.help.hover(kernel.placeAt(kernel.caret()),
                                  {this, [&](const QString& text) { hover = text; }});
        QTRY_VERIFY(hover.contains("float gravity"));

        if (cuda &&
            m_box->run({"inspect", sourcePath("resources/examples/saxpy-cuda.toml"), "--arch", "sm_80"})
                    .exitCode != 0)
            QSKIP("the rest needs NVRTC");
        WindowDriver::waitFor([&] { return !user.workspace.inspector.inspection().files.empty(); },
                              "the build");
        user.press(Qt::Key_F2, {});
        pick(user, "weight");
        QTRY_COMPARE(notes.value(0).value(0).toString(), "Renamed in 2 places of 2 files.");
        QVERIFY(kernel.text().contains("/* é */ y[0] = weight(one, 2);"));
        KS_CONTAINS(user.workspace.files.find(m_box->path("p/inc/body.h"))->text(), "float weight(");

        kernel.setCaret(static_cast<int>(kernel.contents().find("\n}")));
        type(user, " one.ch");
        QTRY_COMPARE(rowsOf(*user.find<QTreeWidget>("Completions"), 0), QStringList("charge"));
        user.press(Qt::Key_Tab, {});
        type(user, cuda ? " = atomicEx" : " = get_global_i");
        QTRY_VERIFY(rowsOf(*user.find<QTreeWidget>("Completions"), 0)
                        .value(0)
                        .contains(cuda ? "address" : "get_global_id(uint"));
        user.press(Qt::Key_Return, {});
        type(user, "(");
        QTRY_VERIFY(kernel.isCallTipActive());
        QVERIFY(kernel.text().contains(cuda ? "one.charge = atomicExch()" : "one.charge = get_global_id()"));
        type(user, "__gl");
        QVERIFY(kernel.isListActive());
    }

    void wordsAreCompletedWhenClangdFails_data()
    {
        QTest::addColumn<std::string>("script");
        QTest::newRow("crash") << std::string("exit 1");
        QTest::newRow("hang") << std::string("exec sleep 60");
        QTest::newRow("nonsense") << std::string("printf 'Content-Length: 2\\r\\n\\r\\n{]'; exec sleep 60");
    }

    void wordsAreCompletedWhenClangdFails()
    {
        QFETCH(std::string, script);
        const std::string program = m_box->write("clangd", "#!/bin/sh\n" + script);
        chmod(program.c_str(), 0700);
        qputenv("KERNELSCOPE_CLANGD", program.c_str());
        WindowDriver user({m_box->write(concat(QTest::currentDataTag(), ".cl"), "")});
        type(user, "get_gl");
        QVERIFY(user.editor().isListActive());
        qunsetenv("KERNELSCOPE_CLANGD");
    }
};

QTEST_MAIN(EditorTest)
#include "tst_editor.moc"
