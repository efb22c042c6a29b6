// The functions of a PTX module, as lists of instructions.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ks {

/// Its views are into the module's text.
struct PtxInstruction {
    std::size_t offset = 0, end = 0;
    std::string_view guard;               ///< "%p1" or "!%p1"; empty if it has none.
    std::vector<std::string_view> opcode; ///< "ld", "global", "f32"; "shared::cta" is one part.
    std::vector<std::string_view> operands;
    bool startsBlock = false;
    std::size_t file = 0; ///< The user's file, by its number; code from other headers has its caller's.
    int line = 0;         ///< 0 if it is not known.

    bool is(std::string_view name) const { return opcode[0] == name; }
    /// "shared" also matches "shared::cta".
    bool has(std::string_view part) const;
    /// Of the value that it moves.
    std::uint64_t bytes() const;
};

struct PtxFunction {
    std::string_view name, header;
    bool isEntry = false;
    std::size_t bodyOffset = 0; ///< Of its brace.
    std::vector<PtxInstruction> instructions;
    std::size_t end = 0; ///< After its closing brace.
};

struct PtxCode {
    std::size_t preambleEnd = 0; ///< After the directives that must come first.
    int target = 0;              ///< 90 for sm_90a.
    std::vector<PtxFunction> functions;
};

/// With `ownLines`, each instruction has its line in the PTX, as for a file that the user wrote.
PtxCode parsePtx(std::string_view text, bool ownLines);

/// "[%rd4+-16]"
struct PtxAddress {
    std::string_view base;
    std::int64_t offset = 0;
};
std::optional<PtxAddress> ptxAddress(std::string_view operand);

} // namespace ks
