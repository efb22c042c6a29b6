#include "engine/backends/cuda/frontend/ptx/PtxCounters.h"

#include "engine/backends/cuda/facts/CudaBinary.h"
#include "engine/backends/cuda/frontend/ptx/PtxProbes.h"
#include "engine/backends/cuda/frontend/ptx/PtxRegisters.h"
#include "engine/common/base/Text.h"
#include "engine/common/plan/Shape.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>

namespace ks {
namespace {

/// Of the plain kernel's time; a longer launch is sampled.
constexpr double countedNanoseconds = 1'000'000;

/// For each lane.
double flopsOf(const PtxInstruction& instruction)
{
    const bool isPair = instruction.has("f16x2") || instruction.has("bf16x2") || instruction.has("f32x2");
    if (!isPair && std::ranges::none_of(std::array{"f16", "bf16", "f32", "f64"},
                                        [&](const char* type) { return instruction.has(type); }))
        return 0;
    if (instruction.has("mma") || instruction.has("mma_async")) {
        for (const std::string_view part : instruction.opcode) {
            if (unsigned m = 0, n = 0, k = 0;
                std::sscanf(std::string(part).c_str(), "m%3un%3uk%3u", &m, &n, &k) == 3)
                return 2.0 * m * n * k / (instruction.is("wgmma") ? 4 * warpLanes : warpLanes);
        }
    }
    const std::string_view name = instruction.opcode[0];
    return (isPair ? 2 : 1) * (mentions("fma mad", name)
                                   ? 2
                                   : mentions("add sub mul div rcp sqrt rsqrt sin cos ex2 lg2 tanh", name));
}

/// Whether it moves global or shared memory in a way that has no address for each lane.
bool isOpaque(const PtxInstruction& instruction)
{
    return mentions("tex tld4 suld sust sured ldmatrix stmatrix", instruction.opcode[0]) ||
           (instruction.is("wmma") && !instruction.has("mma")) ||
           (instruction.is("cp") && instruction.has("bulk") && instruction.has("global"));
}

/// Takes the instructions from a block's first on. Lanes that are about to meet at a barrier may reach it
/// apart.
std::size_t blockProbeOffset(std::span<const PtxInstruction> rest)
{
    for (std::size_t k = 0; k < rest.size() && (k == 0 || !rest[k].startsBlock); ++k) {
        if ((rest[k].is("bar") || rest[k].is("barrier")) && rest[k].has("sync") && rest[k].guard.empty())
            return rest[k].end;
    }
    return rest[0].offset;
}

/// What one block of instructions has of one line.
struct BlockLine {
    double instructions = 0, flops = 0, doubleFlops = 0, privateBytes = 0;
    /// How often it has each instruction that stores or computes. Unrolling multiplies them all.
    std::map<std::string, double> effects;
};

class PtxCounters final : public Counters {
public:
    PtxCounters(const std::string& ptx, const BuiltProgram& built, const std::vector<Kernel>& kernels,
                const std::vector<LaunchResult>& launches)
        : m_files(built.source.files)
    {
        const PtxCode code = parsePtx(ptx, built.program.form == Program::Form::Precompiled);
        if (code.target < 70)
            fail(Cause::Usage, "counting needs PTX for sm_70 or later");
        std::vector<std::size_t> bodies;
        std::string kept = ptx;
        for (const PtxFunction& function : code.functions) {
            std::uint64_t threads = 0;
            m_kernel = nullptr;
            for (std::size_t k = 0; k < kernels.size(); ++k) {
                if (function.isEntry && kernels[k].symbol == function.name) {
                    m_kernel = &kernels[k];
                    threads = std::max(threads, product(launches.at(k).local));
                }
            }
            if (function.isEntry && !m_kernel) {
                // The driver would compile it too, though only a launch from the device could need it.
                const std::size_t begin = function.bodyOffset - function.header.size();
                if (!contains(ptx, "LaunchDevice"))
                    kept.replace(begin, function.end - begin, function.end - begin, ' ');
                continue;
            }
            // The probes' registers must not make the group too large to launch.
            if (m_kernel && !contains(function.header, "ntid") && !contains(function.header, ".maxnreg"))
                m_insertions[function.bodyOffset] = concat(".maxntid ", threads, '\n');
            bodies.push_back(function.bodyOffset + 1);
            instrument(function);
        }
        m_counterWords += (4 - m_counterWords % 4) % 4;
        for (const std::size_t offset : bodies)
            m_insertions[offset].insert(0, ptxCountingPrologue(m_counterWords));
        m_insertions[code.preambleEnd].insert(0, ptxCountingModule(m_kinds));
        std::string text;
        std::size_t done = 0;
        for (const auto& [offset, inserted] : m_insertions)
            text.append(kept, done, offset - done).append(inserted), done = offset;
        program = {.backend = Backend::Cuda,
                   .form = Program::Form::Precompiled,
                   .content = toBytes(text.append(kept, done))};
        method = "counted on the device, in the optimised code";
    }

    CounterLayout layoutFor(const LaunchResult& launch) const override
    {
        return {.words = m_counterWords * counterCopies + 2 * exampleWords * m_accesses.size(),
                .stride = samplingStride(launch, countedNanoseconds)};
    }

    LaunchProfile read(LogWords log, const CounterLayout&, const LaunchResult&, double scale) override
    {
        const auto count = [&](std::uint64_t counter) {
            double sum = 0;
            for (std::uint64_t copy = 0; copy < counterCopies; ++copy)
                sum += static_cast<double>(log[copy * m_counterWords + counter]);
            return sum * scale;
        };
        LaunchProfile profile;
        readBlocks(count, profile);
        for (std::size_t k = 0; k < m_accesses.size(); ++k) {
            auto [counter, access] = m_accesses[k];
            access.counts = {count(counter), count(counter + 1), count(counter + 2), count(counter + 3),
                             count(counter + 4)};
            const LogWords both = log.subspan(m_counterWords * counterCopies + 2 * exampleWords * k);
            const LogWords example = both.subspan(both[exampleWords] ? exampleWords : 0);
            for (std::size_t lane = 0; lane < warpLanes; ++lane)
                access.example.push_back(example[0] >> lane & 1 ? std::optional(example[1 + lane])
                                                                : std::nullopt);
            profile.add(access);
        }
        return profile;
    }

private:
    using LineKey = std::pair<std::size_t, int>;

    struct Block {
        std::uint64_t counter = 0;
        std::map<LineKey, BlockLine> lines;
        std::set<std::string> opaque;
    };

    Place placeOf(const LineKey& key) const
    {
        return {m_files.at(key.first < m_files.size() ? key.first : 0), key.second};
    }

    void readBlocks(const std::function<double(std::uint64_t)>& count, LaunchProfile& profile)
    {
        std::map<LineKey, std::map<std::string, double>> effects;
        for (const Block& block : m_blocks) {
            const double warps = count(block.counter), lanes = count(block.counter + 1);
            if (warps == 0)
                continue;
            for (const std::string& name : block.opaque)
                notes.insert("the counts leave out the memory that is reached through " + name);
            for (const auto& [key, own] : block.lines) {
                LineProfile& line = profile.lineAt(placeOf(key));
                line.executions = std::max(line.executions, lanes);
                line.add({.instructions = warps * own.instructions,
                          .laneInstructions = lanes * own.instructions,
                          .flops = lanes * own.flops,
                          .doubleFlops = lanes * own.doubleFlops,
                          .privateBytes = lanes * own.privateBytes});
                for (const auto& [name, times] : own.effects)
                    effects[key][name] += lanes * times;
            }
        }
        for (const auto& [key, counts] : effects) {
            double& executions = profile.lineAt(placeOf(key)).executions;
            double rarest = INFINITY; // of those that were not moved out of the line's loop
            for (const auto& [name, times] : counts)
                rarest = times >= executions ? std::min(rarest, times) : rarest;
            executions = std::isfinite(rarest) ? rarest : executions;
        }
    }

    void instrument(const PtxFunction& function)
    {
        const PtxRegisters registers(function);
        const auto joined = joinSharedAccesses(function, registers);
        for (const PtxInstruction& instruction : function.instructions) {
            if (instruction.startsBlock) {
                m_blocks.push_back({m_counterWords});
                m_insertions[blockProbeOffset(
                    {&instruction, std::to_address(function.instructions.end())})] +=
                    ptxBlockProbe(m_counterWords);
                m_counterWords += blockCounters;
            }
            describe(instruction);
            const std::vector<std::string_view>& operands = instruction.operands;
            const auto found = joined.find(&instruction);
            const auto addAt = [&](std::size_t operand, AccessKind kind, std::string_view space,
                                   std::uint64_t bytes) {
                auto address = operand < operands.size() ? ptxAddress(operands[operand]) : std::nullopt;
                if (!address || bytes == 0)
                    fail(Cause::Usage,
                         concat("the instruction ", join(instruction.opcode, "."), " is not understood"));
                if (found != joined.end())
                    address->offset = found->second.offset, bytes = found->second.bytes;
                if (bytes > 0)
                    addAccess(instruction, *address,
                              {placeOf({instruction.file, instruction.line}),
                               {},
                               kind,
                               nameOf(registers.originOf(address->base)),
                               bytes},
                              space);
            };
            if (instruction.is("cp") && (instruction.has("ca") || instruction.has("cg")) &&
                operands.size() > 2) {
                const auto bytes = static_cast<std::uint64_t>(parseInteger(operands[2]).value_or(0));
                addAt(0, AccessKind::Store, "shared", bytes);
                addAt(1, AccessKind::Load, "global", bytes);
            } else if (mentions("ld ldu st atom red", instruction.opcode[0]) && !instruction.has("param") &&
                       !instruction.has("const") && !instruction.has("local") && !instruction.has("async")) {
                const bool isAtomic = instruction.is("atom") || instruction.is("red");
                addAt(!instruction.is("st") && !instruction.is("red"),
                      isAtomic               ? AccessKind::Atomic
                      : instruction.is("st") ? AccessKind::Store
                                             : AccessKind::Load,
                      instruction.has("global")   ? "global"
                      : instruction.has("shared") ? "shared"
                                                  : "",
                      instruction.bytes());
            }
        }
    }

    void describe(const PtxInstruction& instruction)
    {
        if (isOpaque(instruction))
            m_blocks.back().opaque.insert(
                join(std::span(instruction.opcode).first(instruction.is("cp") ? 3 : 1), "."));
        // These mostly vanish in the assembler.
        if (instruction.is("mov") || instruction.is("cvta") || instruction.is("ret") ||
            instruction.has("param"))
            return;
        BlockLine& line = m_blocks.back().lines[{instruction.file, instruction.line}];
        const double flops = flopsOf(instruction);
        line.instructions += 1;
        line.flops += flops;
        line.doubleFlops += instruction.has("f64") ? flops : 0;
        line.privateBytes += instruction.has("local") ? static_cast<double>(instruction.bytes()) : 0;
        if (flops > 0 || mentions("ld st atom red bar", instruction.opcode[0]))
            line.effects[join(instruction.opcode, ".")] += 1;
    }

    /// An address with no space may be in either, which the device tells for each lane.
    void addAccess(const PtxInstruction& instruction, const PtxAddress& address, AccessProfile access,
                   std::string_view space)
    {
        std::string& code = m_insertions[instruction.offset];
        const bool isRegister = address.base.starts_with('%');
        if (space == "shared")
            code += concat(isRegister ? "cvt.u32.u32" : "mov.u32", " %ks_r0, ", address.base,
                           "; cvt.u64.u32 %ks_address, %ks_r0;");
        else
            code += concat("mov.u64 %ks_address, ", address.base, ';');
        code += concat(" add.s64 %ks_address, %ks_address, ", address.offset, ";\n");
        for (const std::string_view tried : {"global", "shared"}) {
            if (!space.empty() && space != tried)
                continue;
            code += instruction.guard.empty() ? "mov.pred %ks_p, %ks_on;"
                                              : concat("and.pred %ks_p, %ks_on, ", instruction.guard, ';');
            if (space.empty())
                code += concat(" isspacep.", tried, " %ks_q, %ks_address; and.pred %ks_p, %ks_p, %ks_q;");
            access.space = tried == "global" ? AddressSpace::Global : AddressSpace::Shared;
            const PtxAccessKind kind{access.space, access.size, access.kind == AccessKind::Atomic};
            code += ptxAccessProbe(kind, m_counterWords, m_accesses.size());
            m_kinds.insert(kind);
            m_accesses.emplace_back(m_counterWords, access);
            m_counterWords += accessCounters;
        }
    }

    /// A parameter's symbol ends in its position.
    std::string nameOf(std::string_view symbol) const
    {
        if (const std::size_t at = symbol.rfind("_param_"); at != std::string_view::npos) {
            const auto index = static_cast<std::size_t>(parseInteger(symbol.substr(at + 7)).value_or(-1));
            return m_kernel && index < m_kernel->parameters.size() ? m_kernel->parameters[index].name : "";
        }
        const std::string name = plainName(std::string(symbol));
        return name.substr(name.rfind(':') + 1);
    }

    std::vector<std::string> m_files;
    const Kernel* m_kernel = nullptr; ///< While it is instrumented.
    std::map<std::size_t, std::string> m_insertions;
    std::set<PtxAccessKind> m_kinds;
    std::uint64_t m_counterWords = 0;
    std::vector<Block> m_blocks;
    std::vector<std::pair<std::uint64_t, AccessProfile>> m_accesses; ///< Each with its first counter.
};

} // namespace

std::unique_ptr<Counters> ptxCounters(const std::string& ptx, const BuiltProgram& built,
                                      const std::vector<Kernel>& kernels,
                                      const std::vector<LaunchResult>& launches)
{
    return std::make_unique<PtxCounters>(ptx, built, kernels, launches);
}

} // namespace ks
