// The user's work survives a full disk, a kill, a second window, and the step from one release to the next.
#include "engine/client/catalog/BenchStore.h"
#include "engine/client/catalog/SurveyJson.h"
#include "engine/client/files/Installation.h"
#include "engine/client/jobs/survey/ReportFiles.h"
#include "engine/client/jobs/tune/Journal.h"
#include "engine/client/report/RunFigures.h"
#include "engine/client/report/SavedResults.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Version.h"
#include "model/QtText.h"
#include "model/Workspace.h"
#include "model/files/StoredFile.h"
#include "tests/support/Sandbox.h"

#include <QProcess>

#include <csignal>
#include <list>
#include <set>

#include <sys/resource.h>
#include <unistd.h>

using namespace ks;
using namespace ks::test;
namespace fs = std::filesystem;

namespace {

constexpr int longWait = 90'000; // ms
const std::string original = "kernel void k(global int* y) { y[get_global_id(0)] = 1; }\n";

/// A window without its widgets: it edits the file, runs it, and waits to be killed.
int editAndWait(const char* path, const char* edit)
{
    Workspace workspace;
    workspace.open(path);
    workspace.files.current()->setTyped(original + edit);
    workspace.runner.run();
    QTest::qWait(2 * longWait);
    return 1;
}

int filesHolding(const std::string& folder, const std::string& text)
{
    int count = 0;
    std::error_code absent;
    for (const fs::path& file : fs::recursive_directory_iterator(folder, absent))
        count += file.extension() == ".json" && contains(readFile(file, 1 << 24), text);
    return count;
}

/// The first value of `old` that `now` lacks; empty if it has them all.
std::string firstLoss(const Json& old, const Json& now)
{
    const Json values = old.flatten(), kept = now.flatten();
    for (const auto& [key, value] : values.items()) {
        if (key != "/version" && !value.is_null() && kept.value(key, Json()) != value)
            return key;
    }
    return {};
}

std::string released(const std::string& name)
{
    return sourcePath("tests/data/release-0.1.0/" + name);
}

Json releasedJson(const std::string& name)
{
    return parseJson(readFile(released(name), 1 << 20), name);
}

template <class T>
Json encoded(const T& value)
{
    Bytes none;
    return encode(value, none);
}

} // namespace

class WorkTest : public QObject {
    Q_OBJECT

private slots:
    void aFullDiskLeavesTheOldFileAndTheEdit()
    {
        const Sandbox box;
        Document document(Document::read(box.write("work/k.cl", original)));
        for (const std::size_t size : {2'000U, 200'000U}) {
            document.setTyped(std::string(size, 'x'));
            rlimit limit{};
            getrlimit(RLIMIT_FSIZE, &limit);
            const rlimit small{1000, limit.rlim_max};
            std::signal(SIGXFSZ, SIG_IGN);
            setrlimit(RLIMIT_FSIZE, &small);
            const Error error = errorOf([&] { document.save(); });
            setrlimit(RLIMIT_FSIZE, &limit);
            KS_CONTAINS(describe(error), "k.cl: cannot write the file: file too large");
            QCOMPARE(box.read("work/k.cl"), original);
            QCOMPARE(std::distance(fs::directory_iterator(box.path("work")), {}), 1);
            QVERIFY(document.isModified());
        }
        KS_CONTAINS(errorOf([&] { document.saveAs("/dev/full"); }).message, "no space left");
    }

    void aReadOnlyFolderLeavesTheOldFileAndTheEdit()
    {
        const Sandbox box;
        Document document(Document::read(box.write("k.cl", original)));
        document.setTyped("new");
        fs::permissions(box.path("k.cl"), fs::perms(0666));
        fs::permissions(box.path(), fs::perms(0555));
        const bool wasRoot = seteuid(65534) == 0; // root may write anywhere
        const Error error = errorOf([&] { document.save(); });
        QVERIFY(!wasRoot || seteuid(0) == 0);
        fs::permissions(box.path(), fs::perms(0700));
        KS_CONTAINS(describe(error), "k.cl: cannot write the file: permission denied");
        QCOMPARE(box.read("k.cl"), original);
        QVERIFY(document.isModified());
    }

    void aDeletedFileIsMarkedAndItsTextSurvivesQuitting()
    {
        const Sandbox box;
        const std::string path = box.write("k.h", original);
        {
            Workspace workspace;
            workspace.open(path);
            fs::remove(path);
            QTRY_VERIFY_WITH_TIMEOUT(workspace.files.current()->isModified(), longWait);
        }
        Workspace next;
        QCOMPARE(next.recovery.restore(), 1);
        QVERIFY(next.files.current()->state().lost);
        next.files.save(next.files.current());
        QCOMPARE(box.read("k.h"), original);
        QVERIFY(!next.files.current()->isModified());
    }

    void twoKilledWindowsEachComeBack()
    {
        const Sandbox box;
        const std::string path = box.write("k.cl", original);
        const std::set<std::string> edits = {"// left", "// right"};
        std::list<QProcess> windows;
        for (const std::string& edit : edits)
            windows.emplace_back().start(QCoreApplication::applicationFilePath(),
                                         {"--edit", qt(path), qt(edit)});
        for (const std::string& edit : edits)
            QTRY_COMPARE_WITH_TIMEOUT(filesHolding(dataDir(), edit), 2, longWait); // the tabs, and the run
        QCOMPARE(Workspace().recovery.restore(), 0);
        for (QProcess& window : windows) {
            window.kill();
            QVERIFY(window.waitForFinished());
        }

        std::set<std::string> back;
        std::array<Workspace, 2> next;
        for (Workspace& workspace : next) {
            QCOMPARE(workspace.recovery.restore(), 1);
            QCOMPARE(workspace.files.documents().size(), 2U);
            back.insert(workspace.files.current()->text().substr(original.size()));
            QTRY_COMPARE_WITH_TIMEOUT(workspace.history.rowCount(), 2, longWait);
            QVERIFY(!workspace.runner.isBusy());
        }
        QVERIFY(back == edits);
        QCOMPARE(box.read("k.cl"), original);
    }

    void openingNeverRunsEvenWithLiveOn()
    {
        const Sandbox box;
        Workspace workspace;
        workspace.open(box.write("mine.cl", original));
        workspace.runner.setLive(true);
        QTRY_COMPARE_WITH_TIMEOUT(workspace.history.rowCount(), 1, longWait);
        workspace.files.current()->setTyped(original + ' '); // its run is due as the next file opens
        workspace.open(box.write("theirs.cl", original + "// theirs"));
        workspace.files.current()->setTyped(original + "// theirs, edited");
        QTRY_VERIFY_WITH_TIMEOUT(workspace.inspector.isCurrent() && !workspace.runner.isBusy(), longWait);
        QTest::qWait(300);
        QVERIFY(!workspace.runner.isLive() && !workspace.runner.isBusy());
        QCOMPARE(workspace.history.rowCount(), 0);
    }

    void theFirstReleasesWindowComesBack()
    {
        const Sandbox box;
        fs::create_directories(dataDir());
        fs::copy(released("data"), dataDir(), fs::copy_options::recursive);
        box.write(".config/kernelscope/window.ini", readFile(released("window.ini"), 1 << 20));
        Workspace workspace;
        QCOMPARE(workspace.preferences.runOptions().budget, 0.05);
        QCOMPARE(workspace.preferences.value(Preferences::Key::RecentFiles).toStringList(),
                 QStringList{"/home/user/kernels/scale.toml"});
        QCOMPARE(workspace.recovery.restore(), 2);
        const Json window = releasedJson("data/windows/window.json")["content"];
        for (const Json& state : window["documents"]) {
            const Document* document = workspace.files.find(state["path"]);
            QVERIFY(document);
            QCOMPARE(firstLoss(state, encoded(document->state())), std::string());
        }
        QTRY_COMPARE_WITH_TIMEOUT(workspace.history.rowCount(), 1, longWait);
        const RunRecord& record = *workspace.history.records()[0];
        const Json stored = releasedJson(
            concat("data/history/", contentHash(record.experiment), "/run-", record.started, ".json"));
        QCOMPARE(firstLoss(stored["content"], encoded(record)), std::string());
        QVERIFY(isVerified(record.results.at(0)));
        QCOMPARE(draftOf(record).experiment.args.size(), 2U);
    }

    void filesWithOrdinalsAreReadAndWrittenBackWithNames()
    {
        const Sandbox box;
        fs::create_directories(dataDir());
        fs::copy(sourcePath("tests/data/release-035211c/data"), dataDir(), fs::copy_options::recursive);
        Workspace workspace;
        QCOMPARE(workspace.recovery.restore(), 2);
        std::string formats;
        for (const Document* document : workspace.files.documents())
            formats += document->isModified() ? describe(document->state().format) + "; " : "";
        QCOMPARE(formats, std::string("Latin-1, CRLF; UTF-16, CRLF; "));
        workspace.history.setExperiment("/tmp/kernels/all.toml");
        QTRY_COMPARE_WITH_TIMEOUT(workspace.history.rowCount(), 5, longWait);
        std::string stored;
        for (const RecordPointer& record : workspace.history.records()) {
            const std::string old = concat(dataDir(), "/history/", contentHash(record->experiment), "/run-",
                                           record->started, ".json");
            storeFile(box.path("again.json"), *record);
            stored += box.read("again.json");
            QCOMPARE(firstLoss(parseJson(readFile(old, 1 << 20), old)["content"],
                               encoded(*loadFile<RunRecord>(box.path("again.json")))),
                     std::string());
        }
        for (const char* named :
             {R"("kind":"Tuning")", R"("kind":"Comparison")", R"("status":"Mismatch")", R"("cause":"Fault")",
              R"("scalar":"Half")", R"("scalar":"UInt64")", R"("scalar":"Double")", R"("form":"Array")",
              R"("severity":"Warning")", R"(["Text",)", R"(["Table",)"})
            KS_CONTAINS(stored, named);
    }

    void theFirstReleasesResultsOpenWhole()
    {
        const Sandbox box;
        fs::create_directories(dataDir());
        fs::copy(released("data"), dataDir(), fs::copy_options::recursive);
        const std::vector<Survey> surveys = readReport(released("report.json"));
        QCOMPARE(firstLoss(releasedJson("report.json"), surveysToJson(surveys)), std::string());
        const Device& device = *devicesOf(surveys.at(0)).at(0);
        const BenchResults remembered = rememberedBenchmarks("", device);
        QVERIFY(!remembered.empty());
        QCOMPARE(benchResultsToJson(remembered, device), benchResultsToJson(resultsOf(device), device));

        const Json saved = releasedJson("results.json");
        const RunResult result = resultsFromJson(saved, "results.json").at(0);
        QCOMPARE(Json(result.launches.at(0).time.median),
                 saved["results"][0]["launches"][0]["time"]["median_ns"]);
        QCOMPARE(describe(result.config), std::string("group=64"));

        const std::string line(trimmed(readFile(released("journal.jsonl"), 1 << 20)));
        box.write(concat("tuning/", contentHash(concat(productVersion(), "search")), ".jsonl"), line);
        const Journal journal(box.path("tuning"), "search");
        QVERIFY(journal.find(result.config));
        QCOMPARE(firstLoss(parseJson(line, "journal"), encoded(*journal.find(result.config))), std::string());
        RunResult earlier = *journal.find(result.config), later = earlier;
        earlier.time.samples = {1, 2};
        later.overheads.timer = 2200;
        KS_CONTAINS(methodText(earlier), "the earlier method");
        KS_CONTAINS(whyIncomparable(earlier, later), "an earlier method");
        QCOMPARE(whyIncomparable(later, later), std::string());
        QVERIFY(!Journal(box.path("tuning"), "search", true).find(result.config));
    }
};

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    if (argc == 4 && argv[1] == std::string_view("--edit"))
        return editAndWait(argv[2], argv[3]);
    WorkTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "tst_work.moc"
