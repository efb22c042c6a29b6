// Sources, CUDA binaries, and what compilers and checkers print.
#include "engine/backends/cuda/facts/CudaBinary.h"
#include "engine/backends/cuda/frontend/CudaCapture.h"
#include "engine/backends/cuda/frontend/Dwarf.h"
#include "engine/backends/cuda/frontend/ptx/PtxCounters.h"
#include "engine/backends/opencl/frontend/AmdTarget.h"
#include "engine/client/arguments/Binding.h"
#include "engine/client/arguments/Guess.h"
#include "engine/client/compile/CompileCommands.h"
#include "engine/client/compile/Declarations.h"
#include "engine/client/compile/Listings.h"
#include "engine/client/compile/MacroGuess.h"
#include "engine/client/compile/SourceGathering.h"
#include "engine/client/instrument/TraceReader.h"
#include "engine/client/instrument/TraceWalk.h"
#include "engine/client/report/TraceReport.h"
#include "engine/client/syntax/Code.h"
#include "engine/client/syntax/HostLaunch.h"
#include "engine/common/base/Text.h"
#include "engine/common/capture/Spool.h"
#include "engine/common/source/BuildLog.h"
#include "engine/common/source/EmbeddedSource.h"
#include "engine/common/source/Findings.h"
#include "tests/fuzz/Targets.h"

#include <algorithm>

namespace ks::fuzz {
namespace {

void guessArguments(std::string_view text, const std::string& name)
{
    using Kind = Parameter::Kind;
    const Kernel kernel{name,
                        name,
                        {{"n", Kind::Scalar, scalarType(Scalar::Int32)},
                         {"x", Kind::Buffer, scalarType(Scalar::Float), true},
                         {"y", Kind::Buffer, scalarType(Scalar::Float)},
                         {"tile", Kind::Local, scalarType(Scalar::Float)},
                         {"image", Kind::Image, {}, true, 2}}};
    RunSpec run{.experiment = {.launches = {{}}}, .launches = {{"key", kernel}}};
    syntax::parseBody(text);
    // libclang is not what is being fuzzed, so only a text that starts as a kernel does is traced.
    const syntax::SourceSet sources{.files = {{"/k.cl", std::string(text)}}, .mains = {"/k.cl"}};
    syntax::findHostLaunch(sources, name, {});
    guessMissing(run, {{"key", {text.starts_with("kernel") ? sources : syntax::SourceSet()}}}, {}, {});
    chooseImageFormats(run, text);
}

} // namespace

/// A form feed parts the source from the header "a.h".
void source(std::string_view input)
{
    const std::vector<Declaration> declarations = findDeclarations(input);
    const std::string outline(
        asText(withoutKernelBodies({.files = {toBytes(input)}}, {declarations}).files[0]));
    require(outline.size() == input.size() &&
                std::ranges::count(outline, '\n') == std::ranges::count(input, '\n'),
            "blanking keeps lines and columns");
    outlineHash(input, declarations);
    launchedInstances(input);
    accepts([&] { guessArguments(input, declarations.empty() ? "k" : declarations.back().name); });

    const std::vector<std::string> files = split(input, '\f');
    const auto read = [&](const std::string& path) -> std::optional<std::string> {
        if (path == "/p/k.cl" || (path == "/p/a.h" && files.size() > 1))
            return files.at(path == "/p/a.h");
        return std::nullopt;
    };
    Program program{.preamble = "#define X\n"};
    accepts([&] { gatherSources("/p/k.cl", {"/p/k.cl"}, {{"/p"}, read}, program).lineAt({"/p/k.cl", 3}); });
    // As above, libclang reads only a text that starts as a kernel or a macro does.
    if (input.starts_with("kernel") || input.starts_with("#define"))
        accepts([&] {
            insertProbes({.files = {toBytes(input)}, .sources = {0}},
                         {.kernels = {"k"}, .recordsValues = true});
        });
    backendOfText(input);
    macroFromText("N", {"/p/host.c", std::string(input)});
    macroFromUse("N", input);
    lastAssignedValue("N", input);
    accepts([&] { readCompileCommands(input, "/p/compile_commands.json"); });
}

void binary(std::string_view input)
{
    accepts([&] {
        if (input.starts_with("\177ELF"))
            readDwarf(toBytes(input));
        else
            readPtx(input);
    });
    accepts([&] { ptxCounters(std::string(input), {.source = {{"k"}}}, {{"k", "k"}}, {{}}); });
    variablesOf(asBytes(input));
    entriesOf(asBytes(input));
    filesInLineTables(toBytes(input));
    amdKernelsIn(input, "gfx1100");
}

void log(std::string_view input)
{
    const SourceFiles flat{{"k.cl", "a.h"}, {{"k.cl", "y[i] = x[i];\n"}, {"a.h", "\nx[i] = 1;\n"}}};
    located(parseBuildLog(input), flat);
    KernelResources resources;
    readResources(input, "k", resources);
    readFindings(input, flat, {{"x", 4, 64}, {"y", 4, 64}, {"p", 1, 3}});
    linkedListing("PTX", input, flat);
    backends::cuda::compilesInLog(input, "k");
    capture::matchesAny("blur_rows", {std::string(input)});

    std::vector<std::uint64_t> records(input.size() / 32 * 4);
    std::ranges::copy(input.substr(0, 8 * records.size()), reinterpret_cast<char*>(records.data()));
    Trace trace{.files = {"k"},
                .arrays = {{"x", scalarType(Scalar::Float), {}, AddressSpace::Global, 256, 64}}};
    for (const auto kind : {Probe::Kind::Enter, Probe::Kind::Leave, Probe::Kind::Statement,
                            Probe::Kind::Value, Probe::Kind::Access, Probe::Kind::Array})
        trace.probes.push_back(
            {.kind = kind, .statementLine = int(kind), .parent = kind == Probe::Kind::Enter ? -1 : 0});
    for (std::size_t k = 0; k < records.size(); k += 2)
        records[k] &= ~0xfff8ULL; // so that most name a probe
    readRecords(trace, records, input.size() / 12);
    traceText(trace, {}, "", 100);
    traceJson(trace, "");
    firstNonFinite(trace);
}

} // namespace ks::fuzz
