#include "engine/client/experiment/Overrides.h"
#include "engine/client/jobs/run/Inspect.h"
#include "engine/client/syntax/Code.h"
#include "engine/common/base/Text.h"
#include "tests/support/Rig.h"
#include "tests/support/Sandbox.h"

#include <random>

using namespace ks;
using namespace ks::test;

namespace {

// One source, so that it is compiled once.
const std::string openClKernels = R"(
#define AT(row, column) ((row) * stride + (column))
#define X get_global_id(0)
#define Y get_global_id(1)
#define L get_local_id(0)
typedef struct { int across, down; } Extent;
typedef struct { uint items; } Job;
int flat(int a, int b, int c) { return a * c + b; }

kernel void pitched(global const float* a, global float* b, int p, int q, int stride)
{ int x = X, y = Y; if (x >= p || y >= q) return; b[AT(y, x)] = a[AT(y, x)]; }
kernel void product(int p, int q, int r, global const float* a, global const float* b, global float* c)
{ int i = X, j = Y; if (i < p && j < q) for (int k = 0; k < r; ++k) c[flat(i, j, q)] += a[flat(i, k, r)] * b[flat(k, j, q)]; }
kernel void unguarded(int p, global const float* a, global const float* b, global float* c)
{ float t = 0; for (int k = 0; k < p; ++k) t += a[Y * p + k] * b[k * p + X]; c[Y * p + X] = t; }
kernel void strided(global float* v, int p)
{ for (int i = X; i < p; i += get_global_size(0)) v[2 * i + 1] = 1; }
kernel void walking(global const float* a, global float* b, int p, int q)
{ if (X >= p) return; a += X * q; float t = 0; for (int k = 0; k < q; ++k) t += *a++; b[X] = t; }
kernel void wide(global const float* a, global float* b, int p)
{ if (X < p) vstore4(vload8(X, a).lo, X, b); }
kernel void fields(Extent e, global float* b)
{ if (X < e.across && Y < e.down) b[Y * e.across + X] = 1; }
kernel void window(global const float* a, global const float* w, global float* b, int p, int q)
{ if (X >= p) return; float t = 0; for (int k = 0; k < q; ++k) t += a[X + k] * w[k]; b[X] = t; }
kernel void clamped(global const float* a, global float* b, int p)
{ int i = X; if (i < p) b[i] = a[max(i - 1, 0)] + a[i + 1 < p ? i + 1 : i]; }
kernel void unflattened(global float* b, global const float* s, int total, int p, int q)
{ int i = X; if (i < total) b[i] = s[i / p % q]; }
kernel void tiled(global const float* a, global float* b, int p)
{ local float t[8][9]; int x = 8 * get_group_id(0) + L, y = 8 * get_group_id(1) + get_local_id(1);
  t[get_local_id(1)][L] = a[y * p + x]; barrier(CLK_LOCAL_MEM_FENCE); b[y * p + x] = t[L][get_local_id(1)]; }
kernel void staged(global float* v)
{ local float t[64]; t[L] = v[X]; barrier(CLK_LOCAL_MEM_FENCE); v[X] = t[get_local_size(0) - 1 - L]; }
kernel void reduced(global const float* a, global float* b, local float* t, int p)
{ t[L] = X < p ? a[X] : 0;
  for (int s = get_local_size(0) / 2; s > 0; s /= 2) { barrier(CLK_LOCAL_MEM_FENCE); if (L < s) t[L] += t[L + s]; }
  if (L == 0) b[get_group_id(0)] = t[0]; }
kernel __attribute__((reqd_work_group_size(32, 1, 1))) void required(global float* v, int p) { if (X < p) v[X] = 1; }
kernel void capped(global const float* a, global float* b, int p, int q)
{ float t[20]; if (X >= p) return; for (int k = 0; k < q; ++k) t[k] = a[X * q + k]; b[X] = t[0]; }
kernel void switched(global float* b, int p, int mode) { if (mode == 7 && X < p) b[X] = 1; }
kernel void bytes(global const uchar* a, global int* h, int p) { if (X < p) atomic_inc(&h[a[X]]); }
kernel void gather(global const int* where, global const float* a, global float* b, int p) { if (X < p) b[X] = a[where[X]]; }
kernel void told(global const Job* job, global int* b) { if (X < job->items) b[X] = 7; }
kernel void before(global const float* a, global float* b, int p) { int i = X; if (i < p) b[i] = a[i - 1]; }
kernel void idle(global float* b, int p, float limit) { if (X < p && sqrt(limit) > 50) b[X] = 1; }
kernel void wild(global float* b, int p, float far) { if (X < p) b[X + (int)sqrt(far * 64)] = 1; }
kernel void lonely(global const float* a, global float* b) { b[L] = a[L + 1]; }
kernel void planes(global float* v) { v[X] = v[X + 48] + v[X + 96] + v[X + 240]; }
kernel void doubled(global float* v, int p) { for (int k = 0; k < 2; ++k) v[(2 * Y + k) * p + X] = 1; }
kernel void stopping(global const float* a, global float* b, int p)
{ int i = X; if (i >= p) return; while (i > 0 && a[i] < 0.5f) --i; b[i] = 1; }
kernel void shaded(global float* b, int2 shape) { b[Y * get_global_size(0) + X] = (float)X / shape.x + (float)Y / shape.y; }
kernel void headed(global const float* a, global float* b, int p, int q)
{ int h = X; if (h < q) for (int k = 0; k < p / q; ++k) b[h] += a[h * (p / q) + k]; }
kernel void repeating(global const float* a, global float* b, int p, int tile)
{ int i = get_group_id(0) * tile + L; if (i < p) b[i] = a[i % tile]; }
kernel void digits(global const uint* keys, global int* h, int p, int shift) { if (X < p) atomic_inc(&h[keys[X] >> shift & 15]); }
kernel void sparse(global const int* starts, global const float* a, global float* b, int p)
{ if (X < p) for (int k = starts[X]; k < starts[X + 1]; ++k) b[X] += a[k]; }
kernel void voting(global int* best) { atomic_max(best, X); }
kernel void sampled(read_only image2d_t picture, sampler_t how, global float* b, int p, int q)
{ if (X < p && Y < q) b[Y * p + X] = read_imagef(picture, how, (float2)((X + 0.5f) / p, (Y + 0.5f) / q)).x; }
kernel void stretched(read_only image2d_t picture, sampler_t how, global float* b, int p, int q)
{ if (X < p && Y < q) b[Y * p + X] = read_imagef(picture, how, (float2)((X + 0.5f) / p * q, Y)).x; }
kernel void probed(read_only image3d_t volume, sampler_t how, global const float4* places, global float* b)
{ b[X] = read_imagef(volume, how, places[X]).x; }
kernel void ribbon(read_only image2d_t picture, global float* b)
{ b[X] = read_imagef(picture, (int2)(X, 0)).x; }
kernel void edged(global float* v)
{ local float t[16]; t[L] = v[16 * get_group_id(0) + L]; barrier(CLK_LOCAL_MEM_FENCE);
  if (L == 15 && get_group_id(0) >= 0) return; else v[16 * get_group_id(0) + L] = t[L + 1]; }
kernel void cramped(global float* v, int p)
{ float t[4]; if (X < p) { for (int k = 0; k < 6; ++k) t[k] = v[X]; v[X] = t[1] + 1; } }
kernel void slow(global float* b, int p)
{ float t = X; if (X < p) { for (float k = 0; sqrt(k) < 30; k += 0.5f) t = sin(t); b[X] = t + 2; } }
)";

const std::string cudaKernels = R"(
#include <cooperative_groups.h>
#define THREADS 128
struct View { float* data; int rows, pitch; };
__constant__ float weights[5];
template <class T> __device__ T fetch(const T* p, int i) { return p[i]; }

template <class T, int Tile> __global__ void blocked(const T* a, T* b, int p)
{ int i = blockIdx.x * Tile + threadIdx.x; if (i < p) b[i] = fetch(a, 3 * i + 2); }
__global__ void hosted(float* v, int p, float gain) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < p) v[i] *= gain; }
__global__ void __launch_bounds__(THREADS / 2) bounded(float* v) { v[blockIdx.x] += threadIdx.x == 0; v[threadIdx.x] = 0; }
__global__ void dynamic(const double* a, double* b, int p)
{ extern __shared__ double t[]; int i = blockIdx.x * blockDim.x + threadIdx.x; t[threadIdx.x] = i < p ? a[i] : 0;
  __syncthreads(); if (threadIdx.x == 0) b[blockIdx.x] = t[1]; }
__global__ void cast(const float* a, float* b, int p)
{ int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < p) reinterpret_cast<float4*>(b)[i] = ((const float4*)a)[i]; }
__global__ void viewed(View v) { int r = blockIdx.x; if (r < v.rows) for (int c = 0; c < v.pitch; ++c) v.data[r * v.pitch + c] = weights[c % 5]; }
__global__ void listed(float** rows, int p, int q) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < p) for (int k = 0; k < q; ++k) rows[k][i] = 1; }
__global__ void captured(float* v, int p) { int i = blockIdx.x * blockDim.x + threadIdx.x; auto put = [&](int k, float x) { v[3 * i + k] = x; }; if (i < p) { put(0, 1); put(2, 1); } }
__global__ void folded(float* v, int p, int q) { int r = blockIdx.x * 16 + threadIdx.x / 32, c = blockIdx.y * 32 + threadIdx.x % 32; if (r < p && c < q) v[r * q + c] = 1; }
__global__ void inBytes(float* v, size_t step, int first, int last, int p)
{ int x = blockIdx.x * blockDim.x + threadIdx.x, y = first + blockIdx.y * blockDim.y + threadIdx.y; if (x < p && y < last) v[y * (step >> 2) + x] = 1; }
typedef unsigned long long CUtexObject;
__global__ void textured(float* v, int p, CUtexObject t) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < p) v[i] = tex1D<float>(t, i / (float)p); }
__global__ void grouped(float* v, int p)
{ auto grid = cooperative_groups::this_grid(); for (int i = grid.thread_rank(); i < p; i += grid.size()) v[i] = 1; grid.sync(); }

void launch(float* v)
{
    const int count = 3000;
    dim3 threads(THREADS);
    hosted<<<(count + THREADS - 1) / THREADS, threads>>>(v, count, 0.25f);
}
)";

Draft draftOf(const std::string& path, const std::string& source, const std::string& kernel,
              const std::string& settings = {})
{
    Draft draft{{.folder = "/", .sources = {path}}, {{path, source}}};
    draft.experiment.launches = {{.kernel = kernel}};
    for (const std::string& setting : splitWords(settings))
        overrideArgument(draft.experiment, setting);
    return draft;
}

/// Each of the parts between semicolons must be among the guesses, which are written without quotes.
void expectGuesses(const Target& target, const Draft& draft, const std::string& parts)
{
    const Inspection inspection = inspectExperiment(target, draft, {}, {});
    QCOMPARE(inspection.error ? inspection.error->message : "", "");
    for (const std::string& part : split(parts, ';'))
        KS_CONTAINS(replaced(tomlText({inspection.guessed}), "\"", ""), ' ' + std::string(trimmed(part)));
}

void row(const char* kernel, const char* guesses, const char* settings = "")
{
    QTest::addRow("%s %s", kernel, settings) << kernel << guesses << settings;
}

void addColumns()
{
    for (const char* column : {"kernel", "guesses", "settings"})
        QTest::addColumn<QString>(column);
}

} // namespace

class Guessing : public QObject {
    Q_OBJECT

    Sandbox m_box;
    Rig m_rig{Backend::OpenCl, "portable"};

    RunResult run(const std::string& kernel, const std::string& settings = {}, double timeout = 30)
    {
        return runExperiment(m_rig.target, draftOf("/k.cl", openClKernels, kernel, settings),
                             {.once = true, .timeout = timeout}, {});
    }

private slots:
    void openClBodiesGiveTheArguments_data()
    {
        addColumns();
        row("pitched", "stride = p; b = { shape = [q, stride] }; global = [p, q]; p = 512");
        row("pitched", "p = a.width; q = a.height", "a.shape=[480,640]");
        row("product", "a = { shape = [p, r]; b = { shape = [r, q]; c = { shape = [p, q]; global = [p, q]");
        row("unguarded", "p = 512; c = { shape = [p, p] }; global = [p, p]");
        row("unguarded", "p = a.width; global = [p, a.height]", "a.shape=[30,20]");
        row("lonely", "global = b.count", "b.count=6 a.count=9");
        row("lonely", "global = b.count; group_size = 6; a = { count = group_size + 1", "b.count=6");
        row("strided", "v = { count = 2 * p }; global = p");
        row("walking", "a = { shape = [p, q]; b = { count = p }");
        row("wide", "a = { count = 8 * p; b = { count = 4 * p }");
        row("wide", "p = a.count / 8", "a.count=80");
        row("fields", "b = { shape = [e.down, e.across] }; e = { across = 512, down = 512 }");
        row("window", "q = 3; p = 1 << 20; a = { count = p + q; w = { count = q");
        row("clamped", "a = { count = p,");
        row("unflattened", "total = p * q; s = { count = q");
        row("tiled", "local = [8, 8]; global = [round_up(p, 8), round_up(p, 8)]");
        row("staged", "n = 1 << 20; local = 64; v = { count = round_up(n, 64)");
        row("reduced",
            "t = { count = group_size }; b = { count = ceil_div(p, group_size) }; a = { count = p,");
        row("required", "global = round_up(p, 32); v = { count = p }");
        row("planes", "global = 48; v = { count = 288");
        row("doubled", "global = [p, ceil_div(p, 2)]");
        row("stopping", "b = { count = p }");
        row("shaded", "shape = [512, 512]; global = [shape.x, shape.y]");
        row("headed", "p = q * share");
        row("repeating", "tile = group_size");
        row("digits", "shift = 16; h = { count = 16 }; fill = randint(0, 1 << 31)");
        row("sparse", "starts = { count = p + 1, fill = 8 * i }; a = { count = 8 * p,");
        row("voting", "n = 1 << 20; global = n");
        row("sampled", "how = { normalized = true }");
        row("stretched", "how = {}");
        row("probed", "shape = [64, 64, 64]");
        row("ribbon", "n = 8192");
        row("edged", "local = 16");
        row("capped", "q = 16");
        row("switched", "mode = 7");
        row("bytes", "h = { count = 256 }; fill = randint(0, 256)");
    }

    void openClBodiesGiveTheArguments()
    {
        QFETCH(QString, kernel);
        QFETCH(QString, guesses);
        QFETCH(QString, settings);
        expectGuesses(m_rig.target,
                      draftOf("/k.cl", openClKernels, kernel.toStdString(), settings.toStdString()),
                      guesses.toStdString());
    }

    void cudaBodiesAndHostCodeGiveTheArguments_data()
    {
        addColumns();
        row("blocked<double, 96>", "a = { count = 3 * p; grid = ceil_div(p, 96); block = 96");
        row("hosted", "p = 3000; gain = 0.25; block = 128; grid = ceil_div(p, 128)");
        row("bounded", "group_size = 64");
        row("dynamic", "shared = 8 * group_size");
        row("cast", "a = { count = 4 * p; b = { count = 4 * p }");
        row("viewed",
            "v_data = { shape = [v.rows, v.pitch] }; data = v_data; weights = { fill = random(0, 1) }");
        row("listed", "q = 8; rows_7 = { count = p }; rows = [rows_0, rows_1,");
        row("captured", "v = { count = 3 * p }");
        row("folded", "block = [512, 1]; grid = [ceil_div(p, 16), ceil_div(q, 32)]");
        row("inBytes", "step = 4 * p; first = 0");
        row("textured", "normalized = true");
        row("grouped", "v = { count = p }; cooperative = true");
    }

    void cudaBodiesAndHostCodeGiveTheArguments()
    {
        QFETCH(QString, kernel);
        QFETCH(QString, guesses);
        const Target compiler = compileOnlyTarget(m_rig.target.machine, Backend::Cuda);
        const Draft draft = draftOf("/k.cu", cudaKernels, kernel.toStdString());
        if (const auto error = inspectExperiment(compiler, draft, {}, {}).error;
            error && error->message.starts_with("no NVRTC"))
            QSKIP("NVRTC is not installed");
        expectGuesses(compiler, draft, guesses.toStdString());
    }

    void oneChangedSizeKeepsTheRestRight()
    {
        const RunResult result = run("product", "p=7 q=5 r=3 a.fill=1 b.fill=2 c.fill=0 c.expect=6");
        QVERIFY2(isVerified(result), messageOf(result).c_str());
        QCOMPARE(result.buffers.size(), 3U);
        for (const BufferResult& buffer : result.buffers)
            QCOMPARE(buffer.count, buffer.name == "a" ? 21U : buffer.name == "b" ? 15U : 35U);
        QVERIFY(result.unresolved.empty());
    }

    void whatCannotBeWorkedOutIsListed()
    {
        QCOMPARE(join(run("gather", "p=64").unresolved, " "), "where");
        QCOMPARE(join(run("gather", "p=64 where.fill=i").unresolved, " "), "");
        QCOMPARE(join(run("told", "n=64").unresolved, " "), "job");
        QCOMPARE(join(run("before", "p=64").unresolved, " "), "a");
        QCOMPARE(join(run("digits", "p=64").unresolved, " "), "");
        QCOMPARE(join(inspectExperiment(m_rig.target, draftOf("/k.cl", openClKernels, "cramped"), {}, {})
                          .unresolved,
                      " "),
                 "t");
        QCOMPARE(join(run("idle", "p=64").unresolved, " "), "b");
    }

    void aFaultSaysThatTheGuessMayBeTheCause()
    {
        const RunResult result = run("wild", "p=4096");
        QCOMPARE(result.status, RunStatus::Fault);
        KS_CONTAINS(messageOf(result), "the guess may be the cause");
    }

    void aTrialShrinksWhatWouldTakeTooLong()
    {
        // The loop's 1,800 passes cannot be seen in the source, so the first guess is far too large.
        const RunResult result = run("slow", "", 4);
        QCOMPARE(messageOf(result), "");
        QVERIFY(result.buffers.at(0).count < 1 << 18);
    }

    void comparedKernelsGetTheSameSizes()
    {
        const std::vector<RunResult> results = runInterleaved(
            m_rig.target,
            {draftOf("/k.cl", openClKernels, "walking"), draftOf("/k.cl", openClKernels, "clamped")},
            {.once = true}, {});
        QCOMPARE(tomlText(*findSetting(results[1].guessed, "p")),
                 tomlText(*findSetting(results[0].guessed, "p")));
    }

    void theParserEndsOnAnyText()
    {
        const std::vector<std::string> words = splitWords(
            "for if else do while switch case ( ) { } [ ] < > ; , : ? * & = x 1 int asm '\"s\"' :: . return");
        std::mt19937 random(1);
        for (int round = 0; round < 3000; ++round) {
            std::string text = "void f() {";
            for (auto count = random() % 30; count-- > 0;)
                text += words[random() % words.size()] + (random() % 2 ? " " : "");
            QVERIFY(syntax::parseBody(text).parts.size() <= 30);
        }
        const syntax::Code deep = syntax::parseBody("void f() { x = " + std::string(100'000, '(') +
                                                    std::string(100'000, ')') + "; }");
        QCOMPARE(deep.parts.at(0).kind, syntax::Code::Kind::Opaque);
    }
};

QTEST_GUILESS_MAIN(Guessing)
#include "tst_guessing.moc"
