#include "engine/worker/arrays/OwnPrograms.h"

#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/Paths.h"
#include "engine/worker/BackendTools.h"

#include <filesystem>
#include <fstream>

namespace ks {
namespace {

/// There are 256 files, so a binary may replace another. Each starts with a line that says what it was built
/// from and shows that it is whole.
class CachedBinary {
public:
    explicit CachedBinary(const Program& program)
        : m_identity(
              contentHash(concat(asText(program.content), join(program.options, " "), program.architecture))),
          m_file(concat(userCacheFolder(), "/kernelscope/kernels/", shortHash(m_identity) % 256))
    {
    }

    Bytes read() const
    {
        std::ifstream file(m_file, std::ios::binary);
        std::string line;
        std::getline(file, line);
        const std::string binary(std::istreambuf_iterator<char>(file), {});
        return line == m_identity + contentHash(binary) ? toBytes(binary) : Bytes();
    }

    void write(ByteSpan binary) const
    {
        std::error_code ignored;
        std::filesystem::create_directories(m_file.parent_path(), ignored);
        std::ofstream(m_file, std::ios::binary) << m_identity << contentHash(asText(binary)) << '\n'
                                                << asText(binary);
    }

private:
    std::string m_identity;
    std::filesystem::path m_file;
};

} // namespace

void buildOwnProgram(const std::string& key, const std::string& code, const Site& site, Programs& programs,
                     Call& call)
{
    const auto build = [&](Program program) {
        program.key = key;
        try {
            programs.compile({.site = site, .program = std::move(program)}, call);
        } catch (const Failure& failure) {
            if (failure.error().cause == Cause::Cancelled)
                throw;
        }
        return programs.find(key);
    };
    const Program source = toolsOf(site.limits.backend).ownProgram(code, site.limits);
    const CachedBinary cached(source);
    Bytes binary = usesOwnCompiler(source) ? cached.read() : Bytes();
    if (!binary.empty() &&
        build({.backend = source.backend, .form = Program::Form::Precompiled, .content = std::move(binary)}))
        return;
    if (const auto built = build(source); built && usesOwnCompiler(source))
        cached.write(built->build.binary);
}

} // namespace ks
