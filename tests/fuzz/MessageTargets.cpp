// Saved reports and results, lists of machines, and the frames that come from a worker.
#include "engine/client/catalog/SurveyJson.h"
#include "engine/client/files/TextFormat.h"
#include "engine/client/machines/Launchers.h"
#include "engine/client/machines/ReplyValidation.h"
#include "engine/client/report/DeviceReport.h"
#include "engine/client/report/Fleet.h"
#include "engine/client/report/ResultJson.h"
#include "engine/client/report/ResultText.h"
#include "engine/client/report/SavedResults.h"
#include "engine/client/syntax/LspFraming.h"
#include "engine/common/protocol/Channel.h"
#include "engine/common/protocol/ChunkCache.h"
#include "engine/common/protocol/RunRequests.h"
#include "engine/common/system/Descriptor.h"
#include "engine/common/system/ScratchFolder.h"
#include "tests/fuzz/Targets.h"

#include <cstdlib>
#include <filesystem>

#include <sys/mman.h>
#include <unistd.h>

namespace ks::fuzz {

void report(std::string_view input)
{
    const std::string text = decodeText(input).text;
    accepts([&] { resultsTable(resultsFromJson(parseJson(text, "a.json"), "a.json")); });
    std::vector<Survey> surveys;
    if (!accepts([&] { surveys = parseReport(text, "a.json"); }))
        return;
    deviceListText(surveys);
    surveyFleet(surveys);
    deviceReport(surveys, input.size() % 2 ? ReportFormat::Html : ReportFormat::Markdown);
    require(accepts([&] { parseReport(deviceReport(anonymised(surveys), ReportFormat::Json), "b.json"); }),
            "a report that was read can be saved and read again");
}

void launchers(std::string_view input)
{
    static const ScratchFolder home;
    std::filesystem::create_directory(home.path(".ssh"));
    const std::string path = home.write(".ssh/config", input);
    accepts([&] { readLaunchers(path); });
    if (input.find('/') != std::string_view::npos)
        return; // an Include could lead out of the folder
    setenv("HOME", home.path("").c_str(), 1);
    for (const std::string& host : sshHosts())
        require(!host.empty() && !host.starts_with('-'), "a host cannot be taken for an option");
}

void protocol(std::string_view input)
{
    Bytes payload;
    PieceUnpacker().unpack(asBytes(input), payload);
    const Descriptor file(memfd_create("frames", 0));
    require(pwrite(file.number(), input.data(), input.size(), 0) == std::ssize(input), "the input is stored");
    accepts([&] { Channel(file.number(), -1).readGreeting(); });
    lseek(file.number(), 0, SEEK_SET);
    accepts([&] {
        for (Channel channel(file.number(), -1); const std::optional<Message> message = channel.read();) {
            accepts([&] { validateReply(unpack<Build>(*message)); });
            accepts([&] {
                for (const RunResult& result : unpack<Executed>(*message).results) {
                    validateReply(result);
                    resultJson(result, "/");
                    resultText(result);
                }
            });
        }
    });
}

void lsp(std::string_view input)
{
    std::string received(input);
    accepts([&] {
        while (const std::optional<Json> message = syntax::takeLspMessage(received)) {
            std::string again = syntax::lspFrame(*message);
            require(syntax::takeLspMessage(again) && again.empty(), "a framed message is read whole");
        }
    });
}

} // namespace ks::fuzz
