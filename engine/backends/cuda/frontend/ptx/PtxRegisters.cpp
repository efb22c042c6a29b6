#include "engine/backends/cuda/frontend/ptx/PtxRegisters.h"

#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>

namespace ks {
namespace {

constexpr std::uint64_t widestAccess = 16;

bool isSymbol(std::string_view operand)
{
    return isIdentifier(operand);
}

/// Accesses of one direction through one register, by their offsets.
using AccessRun = std::map<std::int64_t, const PtxInstruction*>;

void joinRun(const AccessRun& run, std::uint64_t alignment,
             std::map<const PtxInstruction*, JoinedAccess>& joined)
{
    for (auto first = run.begin(); first != run.end();) {
        const std::uint64_t size = first->second->bytes();
        auto next = std::next(first);
        for (std::uint64_t bytes = alignment; bytes > size; bytes /= 2) {
            const auto width = static_cast<std::int64_t>(bytes);
            const std::int64_t start = first->first - (first->first % width + width) % width;
            const auto end = run.lower_bound(start + width);
            std::uint64_t covered = 0;
            for (auto part = first; part != end; ++part)
                covered += part->second->bytes();
            // A load may fetch one word of four that it does not need.
            if (covered < bytes - (first->second->is("ld") && bytes == widestAccess ? 4 : 0))
                continue;
            const PtxInstruction* earliest = first->second;
            for (auto part = first; part != end; ++part) {
                joined[part->second] = {};
                earliest = std::min(earliest, part->second);
            }
            joined[earliest] = {bytes, start};
            next = end;
            break;
        }
        first = next;
    }
}

} // namespace

PtxRegisters::PtxRegisters(const PtxFunction& function)
{
    for (const PtxInstruction& instruction : function.instructions) {
        const std::vector<std::string_view>& operands = instruction.operands;
        if (operands[0].starts_with('%'))
            m_alignments[operands[0]] = widestAccess;
        if (instruction.is("ld") && instruction.has("param") && instruction.bytes() == 8 &&
            operands.size() > 1)
            m_origins[operands[0]] = ptxAddress(operands[1]).value_or(PtxAddress()).base;
        for (std::size_t k = instruction.is("mad") ? 3 : 1;
             k < operands.size() && mentions("mov add sub mad cvt cvta", instruction.opcode[0]); ++k) {
            if (!originOf(operands[k]).empty())
                m_origins.try_emplace(operands[0], originOf(operands[k]));
        }
    }
    // A register of a loop is assigned more than once, so its alignment falls until it holds for all.
    for (bool changed = true; std::exchange(changed, false);) {
        for (const PtxInstruction& instruction : function.instructions) {
            const auto known = m_alignments.find(instruction.operands[0]);
            if (known != m_alignments.end() && alignmentAfter(instruction) < known->second) {
                known->second = alignmentAfter(instruction);
                changed = true;
            }
        }
    }
}

std::string_view PtxRegisters::originOf(std::string_view operand) const
{
    const auto found = m_origins.find(operand);
    return found != m_origins.end() ? found->second : isSymbol(operand) ? operand : "";
}

std::uint64_t PtxRegisters::alignmentOf(std::string_view operand) const
{
    if (const auto number = parseInteger(operand))
        return 1ULL << std::countr_zero(static_cast<std::uint64_t>(*number) | widestAccess);
    const auto found = m_alignments.find(operand);
    return found != m_alignments.end() ? found->second : isSymbol(operand) ? widestAccess : 1;
}

std::uint64_t PtxRegisters::alignmentAfter(const PtxInstruction& instruction) const
{
    const auto of = [&](std::size_t k) {
        return k < instruction.operands.size() ? alignmentOf(instruction.operands[k]) : 1;
    };
    std::uint64_t alignment = 1;
    if (instruction.is("mov") || instruction.is("cvt"))
        alignment = of(1);
    else if (instruction.is("add") || instruction.is("sub") || instruction.is("or"))
        alignment = std::min(of(1), of(2));
    else if (instruction.is("and"))
        alignment = std::max(of(1), of(2));
    else if ((instruction.is("mul") || instruction.is("mad")) && !instruction.has("hi"))
        alignment = std::min(of(1) * of(2), instruction.is("mad") ? of(3) : widestAccess);
    else if (instruction.is("shl"))
        alignment =
            of(1) << std::clamp<std::int64_t>(parseInteger(instruction.operands.back()).value_or(0), 0, 4);
    return std::min(alignment, widestAccess);
}

std::map<const PtxInstruction*, JoinedAccess> joinSharedAccesses(const PtxFunction& function,
                                                                 const PtxRegisters& registers)
{
    std::map<const PtxInstruction*, JoinedAccess> joined;
    std::map<std::string_view, AccessRun> runs; // by register
    const auto endRuns = [&](const auto& ends) {
        std::erase_if(runs, [&](const auto& run) {
            if (ends(run))
                joinRun(run.second, registers.alignmentOf(run.first), joined);
            return ends(run);
        });
    };
    for (const PtxInstruction& instruction : function.instructions) {
        const bool loads = instruction.is("ld"),
                   isPlain = (loads || instruction.is("st")) && instruction.operands.size() == 2 &&
                             instruction.guard.empty() && !instruction.has("volatile");
        const auto address = isPlain && instruction.has("shared") && instruction.bytes() >= 4
                                 ? ptxAddress(instruction.operands[loads])
                                 : std::nullopt;
        const bool orders = instruction.startsBlock || (!address && instruction.has("shared")) ||
                            mentions("bar barrier membar fence call", instruction.opcode[0]);
        endRuns([&](const auto& run) {
            const bool mayAlias = address && run.second.begin()->second->is("ld") != loads &&
                                  registers.originOf(run.first) == registers.originOf(address->base);
            return orders || mayAlias || run.first == instruction.operands[0];
        });
        if (address)
            runs[address->base].emplace(address->offset, &instruction);
    }
    endRuns([](const auto&) { return true; });
    return joined;
}

} // namespace ks
