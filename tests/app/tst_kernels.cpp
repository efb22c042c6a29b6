// Runs real kernels through the command line: every example, and every kind of argument and launch.
#include "engine/client/files/Installation.h"
#include "engine/common/base/Text.h"
#include "tests/support/Sandbox.h"

#include <QFile>
#include <QProcess>

#include <filesystem>

using namespace ks;
using namespace ks::test;

namespace {

/// `toml` follows the experiment's `source` line. The buffer `out` must end up as `values`.
void row(const char* name, const char* source, const char* toml, const char* values)
{
    QTest::newRow(name) << source << toml << values;
}

void addColumns()
{
    QTest::addColumn<QString>("source");
    QTest::addColumn<QString>("toml");
    QTest::addColumn<QString>("values");
}

} // namespace

class KernelsTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    bool m_hasCuda = m_box.run({"devices", "--device", "cuda"}).exitCode == 0;

    void expectValues(const std::string& file)
    {
        QFETCH(QString, source);
        QFETCH(QString, toml);
        QFETCH(QString, values);
        m_box.write(file, source.toStdString());
        m_box.write("case.toml", "source = '" + file + "'\n" + toml.toStdString());
        if (file.ends_with(".cu") && !m_hasCuda) {
            const Outcome compiled = m_box.run({"inspect", "case.toml"});
            QVERIFY2(compiled.exitCode == 0 || compiled.err.find("no NVRTC") != std::string::npos,
                     compiled.err.c_str());
            QSKIP("running it needs a CUDA device");
        }
        const Outcome outcome =
            m_box.run({"run", "case.toml", "--json", "--print", "out", "--sample-time", "0.01"});
        QVERIFY2(outcome.exitCode == 0, (outcome.err + outcome.out).substr(0, 1500).c_str());
        QCOMPARE(outcome.json()["results"][0]["buffers"]["out"]["values"], Json::parse(values.toStdString()));
    }

private slots:
    /// The default device is a GPU where there is one, and NVIDIA's compiler stumbles over such a kernel.
    void aKernelMayHaveNoParameters()
    {
        m_box.write("alone.cl", "kernel void greet() { printf(\"hello\\n\"); }");
        m_box.write("both.cl", "kernel void greet(void) { printf(\"hello\\n\"); }\n"
                               "kernel void fill(short value, global int* out) { out[0] = value; }");
        KS_CONTAINS(m_box.run(splitWords("run alone.cl --global 1 --once")).out, "hello");
        KS_CONTAINS(m_box.run(splitWords("run both.cl --kernel greet --global 1 --once")).out, "hello");
        const Outcome outcome = m_box.run(splitWords("run both.cl --kernel fill --global 1 --set value=7 "
                                                     "--set out.count=1 --print out --once --json"));
        QVERIFY2(outcome.exitCode == 0, outcome.err.c_str());
        QCOMPARE(outcome.json()["results"][0]["buffers"]["out"]["values"], Json({7}));
    }

    void examplesAreVerified_data()
    {
        QTest::addColumn<QString>("path");
        for (const auto& entry : std::filesystem::directory_iterator(resourceDir() + "/examples")) {
            if (entry.path().extension() == ".toml")
                QTest::newRow(entry.path().stem().c_str()) << entry.path().c_str();
        }
    }

    void examplesAreVerified()
    {
        QFETCH(QString, path);
        if (path.endsWith("-cuda.toml") && !m_hasCuda)
            QSKIP("needs a CUDA device");
        const Outcome outcome = m_box.run({"run", path.toStdString(), "--json", "--sample-time", "0.02"});
        QVERIFY2(outcome.exitCode == 0, (outcome.err + outcome.out).substr(0, 1500).c_str());
        const Json result = outcome.json()["results"][0];
        QCOMPARE(result["verified"], Json(true));
        QCOMPARE(result["guessed"], Json::object());
        QVERIFY(result["launches"][0]["time"]["median_ns"] > 0);
    }

    void openCl_data()
    {
        addColumns();
        row("scalars",
            "kernel void k(char c, ushort s, ulong u, double d, global double* out) { out[0]=c; out[1]=s; "
            "out[2]=u>>60; out[3]=d; }",
            "[args]\nc=-3\ns=65535\nu='0xF000000000000000'\nd='1/4.0'\nout={count=4}\n[[launch]]\nglobal=1",
            "[-3,65535,15,0.25]");
        row("half and 3-vectors",
            "kernel void k(global const half* h, float3 v, global float3* out) { int i=get_global_id(0); "
            "out[i]=v*vload_half(i,h); }",
            "[args]\nh={fill=[0.5,2]}\nv=[1,2,3]\nout={count=2, expect='h[i/3]*(i%3+1)'}",
            "[0.5,1,1.5,2,4,6]");
        row("typedefs, enums and nested structs",
            "typedef float real; typedef enum { A, B = 5 } Mode; typedef struct { char c; struct { real2_t "
            "v; short a[2]; } in; Mode m; } S;\n"
            "kernel void k(S s, Mode m, real r, global S* out) { s.in.v *= r; s.m = m; s.in.a[1] += s.c; "
            "out[0] = s; }",
            "[defines]\nreal2_t='float2'\n[args]\ns={c=1, in={v=[1,2], a=[3,4]}}\nm='B'\nr=2\nout={count=1, "
            "expect={c='s.c', m='B'}}",
            R"([{"c":1,"in":{"v":[2,4],"a":[3,5]},"m":5}])");
        row("a layout that the device's macros decide",
            "struct S {\n#if __OPENCL_VERSION__ >= 120 && defined(cl_khr_fp64)\ndouble wide;\n#else\nchar "
            "narrow;\n#endif\nint n; };\n"
            "kernel void k(global struct S* out) { out->wide = 1.5; out->n = sizeof *out; }",
            "[args]\nout={count=1}", R"([{"wide":1.5,"n":16}])");
        row("constant, local, void and null pointers",
            "kernel void k(constant int* c, local int* l, global void* v, global int* none, global int* out) "
            "{ int i=get_local_id(0);"
            " l[i]=c[i]+((global short*)v)[i]; barrier(CLK_LOCAL_MEM_FENCE); out[i]=l[1-i]+(none?100:0); }",
            "[args]\nc=[1,2]\nl={count=2}\nv={type='short', "
            "fill=[10,20]}\nnone='null'\nout={count=2}\n[[launch]]\nglobal=2\nlocal=2",
            "[22,11]");
        row("three dimensions with an offset",
            "kernel void k(global int* out) { out[get_global_id(2)-7+2*get_global_id(1)] = "
            "get_global_id(0)+get_num_groups(1); }",
            "[args]\nout={count=4}\n[[launch]]\ngrid=[1,2,1]\nblock=[1,1,2]\noffset=[5,0,7]", "[7,7,7,7]");
        row("a required group size, and names of built-ins",
            "__attribute__((reqd_work_group_size(2,1,1))) kernel void k(int step, global int* out) { "
            "out[get_global_id(0)]=get_local_size(0)*step; }",
            "[args]\nstep=3\nout={count=4}", "[6,6,6,6]");
        row("1D and 3D images",
            "kernel void k(read_only image1d_t line, read_only image3d_t cube, sampler_t s, global float* "
            "out) {"
            " out[0]=round(8*read_imagef(line,s,1.0f).x)/8; "
            "out[1]=read_imagef(cube,s,(float4)(1.5f,0.5f,2.5f,0)).y; }",
            "[args]\nline={count=2, channels=4, type='uchar', fill='i<4?0:255'}\ncube={shape=[3,2,2], "
            "channels=4, fill='i'}\ns={filter='linear'}\n"
            "out={count=2, expect=[0.5,37], atol=0.01}\n[[launch]]\nglobal=1",
            "[0.5,37]");
        row("the first execution is what counts",
            "kernel void k(global int* out) { out[get_global_id(0)] += 1; }", "[args]\nout={fill=[1,2]}",
            "[2,3]");
        row("a reference, and bound arguments",
            "kernel void add(int by, global int* data) { data[get_global_id(0)] += by; } kernel void "
            "all(global int* out) { out[get_global_id(0)] += 7; }",
            "[args]\nout={count=2, fill='i'}\n[[launch]]\nkernel='add'\nargs={by=3, "
            "data='out'}\n[[launch]]\nkernel='add'\nargs={by=4, data='out'}\n[[reference]]\nkernel='all'",
            "[7,8]");
        row("a counted loop",
            "kernel void k(int pass, global const int* in, global int* out) { out[0] = 2*in[0] + pass; }",
            "[args]\npass='iteration'\nin=[1]\nout={count=1}\n[loop]\ncount=4\nswap=['in','out']", "[27]");
    }

    void openCl() { expectValues("case.cl"); }

    void cuda_data()
    {
        addColumns();
        row("16-bit floats and 3-vectors",
            "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n__global__ void k(const __half* h, "
            "__nv_bfloat16 b, const __half2* p, float3 v, float3* out) {"
            " int i=threadIdx.x; out[i]={v.x*(float)h[i], v.y*(float)b, v.z*(float)p->y}; }",
            "[args]\nh=[0.5,2]\nb=1.5\np=[1,3]\nv=[1,2,3]\nout={count=2}", "[0.5,3,9,2,3,9]");
        row("templates, namespaces and enums",
            "namespace ns { enum class M : char { A, B = 4 }; struct R { bool flag; double d[2]; };\n"
            "template <int N, class T> __global__ void k(T t, M m, R* out) { *out = {true, {N + t, "
            "(double)m}}; } }",
            "[tune]\nBS=[16,8]\n[args]\nt=0.5\nm='B'\nout={count=1}\n[[launch]]\nkernel='ns::k<{BS}, float>'",
            R"([{"flag":1,"d":[16.5,4]}])");
        row("constants, variables, and a struct with pointers",
            "struct P { float w; }; struct Job { int n; const P* in; float* to; }; __constant__ float "
            "taps[2]; __constant__ int bias; static __device__ int calls;\n"
            "__global__ void k(Job job) { job.to[0] = job.in[1].w * taps[1] + bias + job.n + calls++; }",
            "[args]\ntaps=[1,2]\nbias=100\nout={count=1, expect='3*taps[1]+bias+job.n'}\njob={n=10, "
            "in={count=2, fill={w='i+2'}}, to='out'}\n[[launch]]\nglobal=1",
            "[116]");
        row("over 48 KiB of shared memory",
            "__global__ void k(int* out) { extern __shared__ int s[]; __shared__ volatile int t[4096]; "
            "t[9]=1; s[12000]=4; __syncthreads(); *out=s[12000]+t[9]; }",
            "[args]\nout={count=1}\n[[launch]]\nglobal=1\nshared=48004", "[5]");
        row("a macro called T", "__global__ void k(T* out) { *out = N - 1; }",
            "[defines]\nT='short'\nN='1 << 4'\n[args]\nout={count=1}", "[15]");
        row("a grid-wide sync",
            "#include <cooperative_groups.h>\n__global__ void k(int* out) { auto grid = "
            "cooperative_groups::this_grid(); atomicAdd(out,1); grid.sync();"
            " if (grid.thread_rank()==0) out[1]=out[0]; }",
            "[args]\nout={count=2}\n[[launch]]\ngrid=8\nblock=32", "[256,256]");
        row("clusters",
            "#include <cooperative_groups.h>\n__global__ void k(int* out) { out[blockIdx.x] = "
            "cooperative_groups::this_cluster().block_rank(); }",
            "requires='cc>=9.0'\n[args]\nout={count=4}\n[[launch]]\ngrid=4\nblock=1\ncluster=2", "[0,1,0,1]");
        row("CUB",
            "#include <cub/cub.cuh>\n__global__ void __launch_bounds__(64) k(uint64_t* out) { using R = "
            "cub::BlockReduce<int, 64>; __shared__ R::TempStorage t;"
            " int s = R(t).Sum(threadIdx.x); if (!threadIdx.x) *out = s; }",
            "[args]\nout={count=1}\n[[launch]]\ngrid=1", "[2016]");
        row("tensor cores",
            "#include <mma.h>\nusing namespace nvcuda::wmma;\n__global__ void k(const half* a, float* c, "
            "float* out) { fragment<matrix_a,16,16,16,half,row_major> x;"
            " fragment<matrix_b,16,16,16,half,row_major> y; fragment<accumulator,16,16,16,float> z; "
            "fill_fragment(z,0); load_matrix_sync(x,a,16); load_matrix_sync(y,a,16);"
            " mma_sync(z,x,y,z); store_matrix_sync(c,z,16,mem_row_major); __syncwarp(); *out=c[5]; }",
            "[args]\na={count=256, fill=2}\nc={count=256, "
            "expect=64}\nout={count=1}\n[[launch]]\ngrid=1\nblock=32",
            "[64]");
        row("1D and 3D textures",
            "__global__ void k(cudaTextureObject_t line, cudaTextureObject_t cube, float* out) { "
            "out[0]=tex1D<float>(line,1.0f); out[1]=tex3D<float>(cube,1.5f,0.5f,2.5f); }",
            "[args]\nline={fill=[2,4], filter='linear'}\ncube={shape=[3,2,2], "
            "fill='i'}\nout={count=2}\n[[launch]]\nglobal=1",
            "[3,9]");
        row("a whole program",
            "#include <iostream>\n#include <vector>\n#include <cuda_runtime.h>\n#include "
            "\"helper_cuda.h\"\nusing namespace std;\nstruct Host { vector<int> v; };\nconst string title = "
            "\"x\";\n"
            "template <class T> static __global__ void k(T* out) { printf(\"hi\\n\"); out[0] = INT_MAX; "
            "}\ntemplate <class U> void go(U* p) { k<U><<<1,1>>>(p); }\n"
            "int main() { int* p; cudaMalloc(&p, 4); k<int><<<1, 1>>>(p); cout << title; }",
            "[args]\nout={count=1}", "[2147483647]");
    }

    void cuda() { expectValues("case.cu"); }

    void precompiled_data()
    {
        QTest::addColumn<QString>("form");
        for (const char* form : {"cubin", "ptx", "fatbin"})
            QTest::newRow(form) << form;
    }

    void precompiled()
    {
        QFETCH(QString, form);
        const std::string file = "powers." + form.toStdString();
        if (QProcess::execute("nvcc", {"-" + form, m_hasCuda ? "-arch=native" : "-arch=sm_90",
                                       QString::fromStdString(resourceDir() + "/examples/powers.cu"), "-o",
                                       QString::fromStdString(m_box.path(file))}) != 0)
            QSKIP("needs nvcc");
        QFile example(QString::fromStdString(resourceDir() + "/examples/precompiled/powers.toml"));
        QVERIFY(example.open(QIODevice::ReadOnly));
        m_box.write("powers.toml", example.readAll().replace("powers.cubin", file.c_str()).toStdString());
        if (form != "fatbin" || m_hasCuda)
            QCOMPARE(m_box.run({"inspect", "powers.toml", "--json"}).json()["kernels"][0]["args"][1]["type"],
                     Json("int"));
        if (!m_hasCuda)
            QSKIP("running it needs a CUDA device");
        const Outcome outcome = m_box.run({"run", "powers.toml", "--set", "N=4", "--print", "table"});
        QVERIFY2(outcome.exitCode == 0, outcome.err.c_str());
        KS_CONTAINS(outcome.out, "x_sq  x_cu");
        KS_CONTAINS(outcome.out, "16    64");
    }
};

QTEST_GUILESS_MAIN(KernelsTest)
#include "tst_kernels.moc"
