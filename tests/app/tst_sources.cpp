// Files as real projects have them: headers, fragments, macros from the host, templates and wrapped sources.
#include "engine/common/base/Text.h"
#include "tests/support/Sandbox.h"

#include <QTest>

#include <filesystem>

using namespace ks;
using namespace ks::test;

namespace {

using FileTexts = std::map<std::string, std::string>;

constexpr const char* store = "kernel void k(global int* out) { out[0] = VALUE; }\n";
constexpr const char* halve =
    "__global__ void halve(float* v, int n) { if (threadIdx.x < n) v[threadIdx.x] /= 2; }\n";

/// Runs `file` in a project of those files.
Outcome runIn(const FileTexts& files, const std::string& command)
{
    const Sandbox box;
    box.write("project/.git/HEAD", "");
    for (const auto& [name, text] : files)
        box.write("project/" + name, text);
    return box.run(splitWords(replaced(command, "@", "project/") + " --json"));
}

/// The first element of `out` after one work-item, or else what the program said.
std::string firstValue(const FileTexts& files, const std::string& command = "@k.cl")
{
    const Outcome outcome =
        runIn(files, "run " + command + " --device portable --once --set out.count=1 --global 1 --print out");
    return outcome.exitCode == 0 ? outcome.json()["results"][0]["buffers"]["out"]["values"][0].dump()
                                 : outcome.err + outcome.out;
}

std::string kernelNames(const Outcome& outcome)
{
    std::vector<std::string> names;
    for (const Json& kernel : outcome.json().value("kernels", Json::array()))
        names.push_back(kernel["name"]);
    std::ranges::sort(names);
    return outcome.exitCode == 0 ? join(names, "; ") : outcome.err + outcome.out;
}

} // namespace

class SourcesTest : public QObject {
    Q_OBJECT

    bool m_hasNvrtc = runIn({{"k.cu", halve}}, "inspect @k.cu --arch sm_80").exitCode == 0;
    bool m_hasNvcc = runIn({{"k.cu", halve}, {"k.toml", "source = 'k.cu'\ncompiler = 'nvcc'"}},
                           "inspect @k.toml --arch sm_80")
                         .exitCode == 0;
    bool m_hasCuda = runIn({}, "devices --device cuda").exitCode == 0;

private slots:
    void theCompilerPreprocesses()
    {
        const std::string guarded =
            "#if !defined(@)\n#define @\n#include \"%.h\"\n#define @_VALUE 2\n#endif\n";
        QCOMPARE(
            firstValue(
                {{"k.cl", concat("#include \"a.h\"\n#define VALUE (A_VALUE + B_VALUE + __LINE__)\n", store)},
                 {"a.h", replaced(replaced(guarded, "@", "A"), "%", "b")},
                 {"b.h", replaced(replaced(guarded, "@", "B"), "%", "a")}}),
            "7");
        QCOMPARE(
            firstValue(
                {{"k.cl",
                  concat("#if 0\n#include \"p.h\"\n#endif\n#include \"p.h\"\n#include \"./p.h\"\n", store)},
                 {"p.h", "#pragma once\nenum { VALUE = __LINE__ };"}}),
            "2");
        QCOMPARE(
            firstValue({{"k.cl", concat("#define S(x) #x\n#define P(x) S(x)\n#include P(DIR/v.h)\n", store)},
                        {"my inc/one/v.h", "#define VALUE 1"},
                        {"my inc/two/v.h", "#include \"../w.h\""},
                        {"my inc/w.h", "#define VALUE 22"}},
                       "@k.cl -D DIR=two -I '@my inc'"),
            "22");
    }

    void anErrorInAHeaderNamesItsLine()
    {
        KS_CONTAINS(firstValue({{"k.cl", concat("\n#include \"sub/a.h\"\n", store)},
                                {"sub/a.h", "#define VALUE 1\n\nint f() { return ) }"}}),
                    "sub/a.h:3:");
        KS_CONTAINS(firstValue({{"k.cl", concat("#include \"absent.h\"\n", store)}}),
                    "'absent.h' file not found");
    }

    void theProjectIsUsed()
    {
        const FileTexts elsewhere = {{"src/k.cl", concat("#include \"v.h\"\n", store)},
                                     {"include/v.h", "#define VALUE 3"},
                                     {"other/far/v.h", "#define VALUE 4"}};
        QCOMPARE(firstValue(elsewhere, "@src/k.cl"), "3");
        KS_CONTAINS(runIn(elsewhere, "inspect @src/k.cl --device portable").out,
                    "found v.h in the project, at include/v.h");
        QCOMPARE(
            firstValue(
                {{"k.cl", store},
                 {"all.cl", "enum { VALUE = 5 };\n#include \"k.cl\"\nkernel void other(global int* x) {}"}}),
            "5");
        QCOMPARE(firstValue(
                     {{"k.cl", replaced(store, "VALUE", "six()")}, {"common.cl", "int six() { return 6; }"}}),
                 "6");
        QCOMPARE(
            firstValue(
                {{"k.cl", concat("#include <v.h>\n", store)},
                 {"a/v.h", "#define VALUE 0"},
                 {"b/v.h", "#define VALUE (FIRST + 1)"},
                 {"build/compile_commands.json",
                  R"([{"directory": "..", "file": "k.cl", "command": "cc -o k.o -DFIRST=6 -I b -fplugin=x k.cl"}])"}}),
            "7");
    }

    void aMacroFromTheHostIsGuessedAndShown()
    {
        for (const auto& [name, text] :
             FileTexts{{"host.c", "clBuildProgram(p, 0, 0, \"-DVALUE=8\", 0, 0);"},
                       {"host.h", "#define VALUE (2 * /* rows */ ROWS)\n#define ROWS 4\nint main();"},
                       {"tune.py", "params = {'VALUE': [8, 16]}"}})
            QCOMPARE(firstValue({{"k.cl", store}, {name, text}}), "8");
        const Json result =
            runIn({{"k.cl", store}}, "run @k.cl --device portable --once").json()["results"][0];
        QVERIFY(result["guessed"]["defines"].contains("VALUE"));
        QCOMPARE(result["unresolved"], Json::array({"VALUE"}));
        QCOMPARE(firstValue({{"k.cl", store}, {"host.c", "#define VALUE 8"}}, "@k.cl -D VALUE=9"), "9");
        QCOMPARE(firstValue({{"k.cl", "#ifdef ON\nkernel void k(global int* out) { out[0] = 10; }\n#endif"}}),
                 "10");
        QCOMPARE(firstValue({{"k.cl", replaced(store, "VALUE", "__VALUE__")},
                             {"host.c", "clBuildProgram(p, 0, 0, \"-D__VALUE__=6\", 0, 0);"}}),
                 "6");
    }

    void aFileMayInsistOnAMacro()
    {
        QCOMPARE(firstValue({{"k.cl", concat("#ifdef SINGLE\n#define VALUE 4\n#elif DOUBLE\n#define VALUE "
                                             "8\n#else\n#error no precision\n#endif\n",
                                             store)}}),
                 "4");
        QCOMPARE(firstValue({{"k.cl", concat("#ifdef FAST\n#define VALUE 5\n#endif\n#ifdef VALUE\n", store,
                                             "#endif")}}),
                 "5");
        const Json failed =
            runIn({{"k.cl", replaced(store, "VALUE", "READ_PIXEL(0).x")}}, "inspect @k.cl --device portable")
                .json();
        QCOMPARE(failed["unresolved"], Json::array({"READ_PIXEL"}));
    }

    void aMisspeltNameStaysAnError()
    {
        KS_CONTAINS(firstValue({{"k.cl", replaced(store, "VALUE", "count")}, {"host.c", "int count = 4;"}}),
                    "undeclared identifier 'count'");
        KS_CONTAINS(firstValue({{"k.cl", concat("#define VALUES 1\n", store)}}),
                    "undeclared identifier 'VALUE'");
    }

    void wrappedSourcesOpenByTheirContent()
    {
        const std::string kernel = replaced(store, "VALUE", "__LINE__");
        QCOMPARE(firstValue({{"k.opencl", concat("R\"(\n", kernel, ")\"\n")}}, "@k.opencl"), "2");
        QCOMPARE(
            firstValue({{"k.hpp", concat("#include <string>\nconst char* name = \"k\";\nauto text = R\"cl(",
                                         kernel, ")cl\";")}},
                       "@k.hpp"),
            "3");
        QCOMPARE(firstValue({{"k.cl.h", "static const char* text =\n\"kernel void k(global int* "
                                        "out)\\n\"\n\"{ out[0] = __LINE__; }\\n\";"}},
                            "@k.cl.h"),
                 "3");
        QCOMPARE(firstValue({{"k.cl", concat("STRINGIFY(\n", kernel, ");")}}), "2");
        QCOMPARE(firstValue({{"k.py", concat("import pyopencl\ntext = \"\"\"", kernel, "\"\"\"")}}, "@k.py"),
                 "2");
        KS_CONTAINS(firstValue({{"notes.txt", "the kernel is elsewhere"}}, "@notes.txt"),
                    "expected a kernel");
    }

    void eachKernelOfABareFileRuns()
    {
        const Outcome outcome =
            runIn({{"k.cl", "#include \"h.cl\"\nkernel void a(global float* v) { v[get_global_id(0)] = 1; }\n"
                            "kernel void b(global float* v) { v[get_global_id(0)] = amd_bfe(1u, 2u, 3u); }\n"
                            "kernel void c(global float* v) { v[get_global_id(0)] = 3; }"},
                   {"h.cl", "kernel void helper(global float* v) {}"}},
                  "run @k.cl --device portable --once");
        const Json results = outcome.json()["results"];
        QCOMPARE(results.size(), 3U);
        QCOMPARE(results[0]["launches"][0]["kernel"], Json("a"));
        QCOMPARE(results[1]["launches"][0]["kernel"], Json("c"));
        KS_CONTAINS(results[2]["error"].dump(), "'b' needs cl_amd_media_ops");
    }

    void typesAreResolvedOrRefused()
    {
        QCOMPARE(firstValue({{"k.cl", "kernel void k(global atomic_ulong* out) { atomic_store_explicit(out, "
                                      "1UL << 40, memory_order_relaxed, memory_scope_work_group); }"}}),
                 "1099511627776");
        QCOMPARE(firstValue({{"k.cl", "typedef struct { atomic_uint hits; } S;\nkernel void k(global S* out) "
                                      "{ atomic_init(&out->hits, 3); }"}}),
                 R"({"hits":3})");
        // Only the device's compiler knows this type, so libclang would take it for int.
        KS_CONTAINS(
            firstValue(
                {{"k.cl",
                  "typedef cl_mem_fence_flags flags;\nkernel void k(global flags* out) { out[0] = 1; }"}}),
            "does not say what 'out' holds");
    }

    void cudaFilesBuild_data()
    {
        QTest::addColumn<QString>("source");
        QTest::addColumn<QString>("kernels");
        const auto row = [](const char* name, const char* source, const char* kernels = "k") {
            QTest::newRow(name) << source << kernels;
        };
        row("limits",
            "#include <cmath>\n#include <limits>\nconstexpr float low = -INFINITY;\n__global__ void k(float* "
            "v) { *v = std::isnan(NAN) ? low : std::numeric_limits<float>::max() * M_LOG10E; }");
        row("the standard library", "#include <algorithm>\n#include <complex>\n#include "
                                    "<cstdint>\n__global__ void k(std::complex<float>* z, std::uint8_t n) { "
                                    "*z = std::conj(*z) * std::clamp(1.f * n, 0.f, 2.f); }");
        row("the driver's types", "#include <cuda.h>\n__global__ void k(const __grid_constant__ CUtensorMap "
                                  "map, CUdeviceptr* p) { *p = (CUdeviceptr)&map; }");
        row("the device runtime", "#include <cuda_runtime.h>\n#include <library.h>\n__global__ void k(float* "
                                  "v) { cudaGridDependencySynchronize(); *v = 1; }\nint main() { start(); }");
        row("Thrust", "#include <thrust/complex.h>\n__global__ void k(thrust::complex<float>* z) { *z = "
                      "thrust::exp(*z); }");
        row("PyTorch",
            "#include <torch/extension.h>\ntemplate <typename scalar_t> __global__ void "
            "k(torch::PackedTensorAccessor32<scalar_t, 2> x, at::Half* h) { x[0][x.size(1) - 1] = *h * 2; }\n"
            "void f(torch::Tensor x) { AT_DISPATCH_FLOATING_TYPES(x.type(), \"f\", [&] { k<scalar_t><<<1, "
            "1>>>(x); }); }\nPYBIND11_MODULE(NAME, m) { m.def(\"f\", &f); }",
            "k<float>");
        row("a constant of the host",
            "template <int Tile> __global__ void k(float* v) { *v = Tile; }\nvoid f() { const int tile = 32; "
            "k<tile><<<1, 1>>>(nullptr); }",
            "k<32>");
        row("a macro's guard", "#ifdef WITH_CUDA\n__global__ void k(float* v) { *v = 1; }\n#endif");
    }

    void cudaFilesBuild()
    {
        QFETCH(QString, source);
        QFETCH(QString, kernels);
        if (!m_hasNvrtc)
            QSKIP("needs NVRTC");
        QCOMPARE(kernelNames(runIn(
                     {{"k.cuh", source.toStdString()}, {"k.toml", "source = 'k.cuh'\ncompiler = 'nvrtc'"}},
                     "inspect @k.toml --arch sm_90")),
                 kernels.toStdString());
    }

    void theNvrtcThatKnowsTheCardIsChosen()
    {
        const std::string old = buildPath("nvrtc-12.6");
        if (!m_hasNvrtc || !std::filesystem::exists(old + "/lib/libnvrtc.so.12"))
            QSKIP("needs NVRTC 12.6 beside a current one");
        const Sandbox box;
        const std::string source =
            box.write("k.cu", "#include <cuda_fp16.h>\n__global__ void k(__half* halves) { *halves = 1; }");
        const auto inspect = [&](const std::string& card,
                                 const std::map<std::string, std::string>& environment) {
            const Outcome outcome = box.run({"inspect", source, "--arch", card}, environment);
            return outcome.out + outcome.err;
        };
        const std::string current = qEnvironmentVariable("CUDA_HOME").toStdString();
        KS_CONTAINS(inspect("sm_86", {{"CUDA_HOME", old}}), "NVRTC 12.6 for sm_86");
        KS_CONTAINS(inspect("sm_61", {{"CONDA_PREFIX", old}}), "NVRTC 12.6 for sm_61");
        KS_CONTAINS(inspect("sm_120", {{"CUDA_HOME", old}, {"CUDA_PATH", current}}), " for sm_120");

        std::filesystem::create_directories(box.path("env/lib/python3.11/site-packages/nvidia"));
        std::filesystem::create_directory_symlink(
            old, box.path("env/lib/python3.11/site-packages/nvidia/cuda_nvrtc"));
        KS_CONTAINS(inspect("sm_61", {{"VIRTUAL_ENV", box.path("env")}}), "NVRTC 12.6 for sm_61");

        const std::string tooNew = inspect("sm_120", {{"KERNELSCOPE_NVRTC", old + "/lib/libnvrtc.so.12"}});
        KS_CONTAINS(tooNew, "NVRTC 12.6 for compute_90");
        KS_CONTAINS(tooNew, "halves");
    }

    void cudaNamesWhatIsMissing()
    {
        if (!m_hasNvrtc)
            QSKIP("needs NVRTC");
        const Outcome outcome = runIn(
            {{"k.cu",
              concat("#include \"device_config.h\"\n#ifdef _WIN32\n#include \"other.h\"\n#endif\n", halve)}},
            "inspect @k.cu --arch compute_80");
        KS_CONTAINS(outcome.err, "k.cu:1: warning: the header device_config.h was not found");
        QVERIFY(!contains(outcome.err, "other.h"));
        QCOMPARE(outcome.json()["kernels"][0]["args"][1]["name"], Json("n"));
        const Json listed =
            runIn({{"k.cu",
                    "namespace n { template <typename T, int N> __global__ void scale(T* x) { *x *= N; } }"}},
                  "inspect @k.cu --arch sm_90")
                .json();
        QCOMPARE(listed["templates"], Json::parse(R"([{"name": "n::scale", "parameters": ["T", "N"]}])"));
        QCOMPARE(listed["unresolved"], Json::array({"N"}));
        KS_CONTAINS(runIn({{"k.cu", "texture<float, 1> table;\n"
                                    "__global__ void k(float* v) { *v = tex1Dfetch(table, 0); }"}},
                          "inspect @k.cu --arch sm_80")
                        .err,
                    "CUDA 12 removed texture references");
    }

    void nvccDecides()
    {
        if (!m_hasNvcc)
            QSKIP("needs nvcc");
        QCOMPARE(
            kernelNames(runIn(
                {{"k.cu", "template <int P> __global__ void k(float* v) { *v = P; }\ntemplate <int P> void "
                          "go() { k<2 * P><<<1, 1>>>(nullptr); }\nint main() { go<4>(); go<5>(); }"}},
                "inspect @k.cu --arch sm_90")),
            "k<10>; k<8>");
        QCOMPARE(kernelNames(runIn(
                     {{"k.cu", "#include <ratio>\n__global__ void k(float* v) { *v = std::kilo::num; }"},
                      {"k.toml", "source = 'k.cu'\noptions = 'nvcc -O3 -gencode arch=compute_90,code=sm_90 "
                                 "-Xcompiler -fPIC,-Wall -o k k.cu -lcublas'"}},
                     "inspect @k.toml --arch sm_90")),
                 "k");
    }

    void modernCudaRuns_data()
    {
        QTest::addColumn<QString>("source");
        QTest::addColumn<QString>("toml");
        const auto row = [](const char* name, const char* source, const char* toml) {
            QTest::newRow(name) << source << toml;
        };
        row("fp8",
            "#include <cuda_fp8.h>\n__global__ void k(const __nv_fp8_e4m3* x, __nv_fp8_e5m2* y) { "
            "y[threadIdx.x] = __nv_fp8_e5m2(2 * float(x[threadIdx.x])); }",
            "source = 'k.cu'\n[args]\nx = { count = 4, fill = '0.5 * i' }\ny = { count = 4, expect = 'i', "
            "atol = 0 }\n[[launch]]\nglobal = 4");
        row("an array of pointers",
            "__global__ void k(float** rows) { rows[2][threadIdx.x] = rows[0][threadIdx.x] + "
            "rows[1][threadIdx.x]; }",
            "source = 'k.cu'\n[args]\nrows = ['a', 'b', 'c']\na = { count = 8, fill = 'i' }\nb = { count = "
            "8, fill = 10 }\nc = { count = 8, expect = 'i + 10' }\n[[launch]]\nglobal = 8");
        row("packed accessors",
            "#include <torch/extension.h>\n__global__ void k(torch::PackedTensorAccessor32<float, 2, "
            "torch::RestrictPtrTraits> x, torch::PackedTensorAccessor64<int, 1> y)\n"
            "{ x[blockIdx.x][threadIdx.x] = 10 * blockIdx.x + threadIdx.x; y[blockIdx.x] = x.size(1) + "
            "y.size(0); }",
            "source = 'k.cu'\n[args]\nx = { shape = [3, 5], expect = 'i / 5 * 10 + i % 5' }\ny = { count = "
            "3, expect = 8 }\n[[launch]]\ngrid = 3\nblock = 5");
        row("a tensor map", R"(#include <cuda.h>
            __global__ void k(const __grid_constant__ CUtensorMap map, float* out) {
                __shared__ alignas(128) float tile[2][8];
                __shared__ unsigned long long barrier;
                const unsigned to = __cvta_generic_to_shared(tile), flag = __cvta_generic_to_shared(&barrier);
                asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(flag) : "memory");
                asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 64;" ::"r"(flag) : "memory");
                asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {8, 1}], [%2];" ::"r"(to), "l"(&map), "r"(flag) : "memory");
                for (unsigned done = 0, tries = 0; !done && tries < 1000; ++tries)
                    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }" : "=r"(done) : "r"(flag) : "memory");
                for (int i = 0; i < 16; ++i) out[i] = tile[i / 8][i % 8];
            })",
            "source = 'k.cu'\nrequires = 'cc>=9.0'\n[args]\nmap = { tensor = 'a', box = [2, 8] }\na = { "
            "shape = [4, 32], type = 'float', fill = 'i' }\n"
            "out = { count = 16, expect = '(1 + i / 8) * 32 + 8 + i % 8' }\n[[launch]]\nglobal = 1");
        row("device code in two files",
            "extern __device__ int twice(int);\nstatic __device__ int own() { return 1; }\n__global__ void "
            "k(int* out) { *out = twice(own()); }",
            "source = ['k.cu', 'other.cu']\noptions = '-rdc=true'\n[args]\nout = { count = 1, expect = 102 "
            "}\n[[launch]]\nglobal = 1");
        row("a child launch",
            "__global__ void child(int* out) { out[threadIdx.x] = threadIdx.x; }\n__global__ void k(int* "
            "out) { child<<<1, 32>>>(out); }",
            "source = 'k.cu'\n[args]\nout = { count = 32, expect = 'i' }\n[[launch]]\nkernel = 'k'\nglobal = "
            "1");
    }

    void modernCudaRuns()
    {
        QFETCH(QString, source);
        QFETCH(QString, toml);
        if (!m_hasNvrtc || !m_hasNvcc)
            QSKIP("needs NVRTC and nvcc");
        const Outcome outcome =
            runIn({{"k.cu", source.toStdString()},
                   {"k.toml", toml.toStdString()},
                   {"other.cu", "static __device__ int own() { return 100; }\n__device__ int twice(int v) { "
                                "return 2 * v + own(); }"}},
                  m_hasCuda ? "run @k.toml --sample-time 0.02" : "inspect @k.toml --arch sm_90a");
        QVERIFY2(outcome.exitCode == 0, (outcome.err + outcome.out).substr(0, 2000).c_str());
        if (!m_hasCuda)
            QSKIP("it builds; running it needs a CUDA device");
        QCOMPARE(outcome.json()["results"][0]["verified"], Json(true));
    }
};

QTEST_GUILESS_MAIN(SourcesTest)
#include "tst_sources.moc"
