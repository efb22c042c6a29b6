// Checking OpenCL where Oclgrind is not installed.
#include "engine/common/base/Text.h"
#include "tests/support/Sandbox.h"

#include <filesystem>

using namespace ks;
using namespace ks::test;

class BoundsCheckTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    /// PoCL needs the linker, and Oclgrind is looked for on PATH.
    Outcome check(const std::string& file) const
    {
        return m_box.run({"check", file, "--device", "portable"}, {{"PATH", m_box.path("bin")}});
    }

private slots:
    void initTestCase()
    {
        std::filesystem::create_directory(m_box.path("bin"));
        std::filesystem::create_symlink("/usr/bin/ld", m_box.path("bin/ld"));
    }

    void eachStrayAccessIsFoundAtItsLine()
    {
        m_box.write("k.cl", "float far(global const float* from, int i) { return from[i - 1]; }\n"
                            "kernel void k(global const float* x, global float* y, int n) {\n"
                            "    local float tile[16];\n"
                            "    float own[2] = {1, 2};\n"
                            "    int i = get_global_id(0), l = get_local_id(0);\n"
                            "    tile[l + 1] = x[i];\n"
                            "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                            "    y[i + 1] = tile[l] + far(x, i);\n"
                            "    y[i] += own[i == 5 ? n : 0];\n"
                            "    if (i == 7) y[1 << 28] = 0;\n}\n");
        m_box.write("k.toml", "source = 'k.cl'\n[args]\nn = 2\nx = { count = 32, fill = 'i' }\ny = { count = "
                              "32 }\n[[launch]]\nglobal = 32\nlocal = 16\n");
        const Outcome outcome = check("k.toml");
        QCOMPARE(outcome.exitCode, 1);
        for (const char* finding :
             {"k.cl:1: error: out-of-bounds read in 'x': index -1 of 32, work-item (0,0,0)",
              "k.cl:6: error: out-of-bounds write in 'tile': index 16 of 16",
              "k.cl:8: error: out-of-bounds write in 'y': index 32 of 32, work-item (31,0,0)",
              "k.cl:9: error: out-of-bounds read in 'own': index 2 of 2, work-item (5,0,0)",
              "k.cl:10: error: out-of-bounds write in 'y': index 268435456 of 32"})
            KS_CONTAINS(outcome.err, finding);
        KS_CONTAINS(outcome.out, "found 5 errors");
    }

    void soundKernelsPassAndTheLimitIsStated()
    {
        for (const char* name : {"matmul-tiled", "scan", "blur", "histogram", "powers"}) {
            const Outcome outcome = check(sourcePath(concat("resources/examples/", name, ".toml")));
            QVERIFY2(outcome.exitCode == 0, (outcome.out + outcome.err).c_str());
            KS_CONTAINS(outcome.out, "Only bounds were checked");
        }
    }
};

QTEST_GUILESS_MAIN(BoundsCheckTest)
#include "tst_boundsCheck.moc"
