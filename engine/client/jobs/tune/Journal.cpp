#include "engine/client/jobs/tune/Journal.h"

#include "engine/common/base/Codec.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Version.h"

#include <filesystem>

namespace ks {

Journal::Journal(const std::string& folder, const std::string& identity, bool afresh)
{
    if (folder.empty())
        return;
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    m_path = concat(folder, '/', contentHash(concat(productVersion(), identity)), ".jsonl");
    if (afresh)
        discard();
    std::ifstream file(m_path);
    for (std::string line; std::getline(file, line);) {
        try {
            RunResult result;
            decode(parseJson(line, m_path), {}, result);
            m_results[describe(result.config)] = result;
        } catch (const Failure&) {
            continue;
        }
    }
    m_file.open(m_path, std::ios::app);
}

const RunResult* Journal::find(const Configuration& config) const
{
    const auto found = m_results.find(describe(config));
    return found == m_results.end() ? nullptr : &found->second;
}

void Journal::add(const RunResult& result)
{
    // The line break comes first, to end a line that a crash cut short.
    m_file << '\n' << jsonText(encode(result), -1) << std::flush;
}

void Journal::discard()
{
    std::error_code ignored;
    std::filesystem::remove(m_path, ignored);
}

} // namespace ks
