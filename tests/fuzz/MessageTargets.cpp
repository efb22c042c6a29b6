// Saved reports and results, and the frames that come from a worker.
#include "engine/core/TextDecoding.h"
#include "engine/core/device/SurveyJson.h"
#include "engine/protocol/Channel.h"
#include "engine/protocol/Descriptor.h"
#include "engine/protocol/RunRequests.h"
#include "engine/report/DeviceReport.h"
#include "engine/report/ResultJson.h"
#include "engine/report/ResultText.h"
#include "tests/fuzz/Targets.h"

#include <sys/mman.h>

namespace ks::fuzz {

void report(std::string_view input)
{
    const std::string text = decodeText(input).text;
    accepts([&] { resultsTable(resultsFromJson(parseJson(text, "a.json"), "a.json")); });
    std::vector<Survey> surveys;
    if (!accepts([&] { surveys = parseReport(text, "a.json"); }))
        return;
    deviceListText(surveys);
    deviceReport(surveys, input.size() % 2 ? ReportFormat::Html : ReportFormat::Markdown);
    require(accepts([&] { parseReport(deviceReport(anonymised(surveys), ReportFormat::Json), "b.json"); }),
            "a report that was read can be saved and read again");
}

void protocol(std::string_view input)
{
    const Descriptor file(memfd_create("frames", 0));
    require(pwrite(file.number(), input.data(), input.size(), 0) == std::ssize(input), "the input is stored");
    accepts([&] { Channel(file.number(), -1).readGreeting(); });
    lseek(file.number(), 0, SEEK_SET);
    accepts([&] {
        for (Channel channel(file.number(), -1); const std::optional<Message> message = channel.read();) {
            accepts([&] { unpack<Build>(*message); });
            accepts([&] {
                for (const RunResult& result : unpack<Executed>(*message).results) {
                    for (const BufferResult& buffer : result.buffers)
                        columnsOf(buffer.type);
                    resultJson(result, "/");
                    resultText(result);
                }
            });
        }
    });
}

} // namespace ks::fuzz
