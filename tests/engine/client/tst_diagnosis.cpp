// The doctor's judgement of machines that no test machine can be made into.
#include "engine/client/doctor/Diagnosis.h"
#include "engine/common/base/Text.h"
#include "tests/support/Sandbox.h"

using namespace ks;

namespace {

MachineFacts healthy()
{
    MachineFacts facts{.distribution = "debian"};
    facts.survey.host = {{"opencl_loaded", true},
                         {"cuda_loaded", true},
                         {"nvrtc_loaded", true},
                         {"NVRTC_VERSION", 13000},
                         {"NVRTC_SUPPORTED_ARCHS", {75, 80, 90}},
                         {"CL_ICDL_OCL_VERSION", "OpenCL 3.0"}};
    const Device card{.id = "0:0",
                      .name = "Card",
                      .type = DeviceType::Gpu,
                      .address = {{Backend::Cuda}},
                      .properties = {{"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR", 9}}};
    facts.survey.platforms = {{.backend = Backend::Cuda,
                               .name = "CUDA",
                               .properties = {{"CUDA_DRIVER_VERSION", 13000}},
                               .devices = {card}},
                              {.name = "PoCL",
                               .properties = {{"CL_PLATFORM_VERSION", "OpenCL 3.0"}},
                               .devices = {Device()},
                               .driver = {.library = "libpocl.so.2"}}};
    facts.registrations = facts.systemRegistrations = {
        {"/etc/OpenCL/vendors/pocl.icd", "libpocl.so.2", "/usr/lib/libpocl.so.2.10"}};
    facts.installedIcds = {"/usr/lib/libpocl.so.2"};
    facts.gpus = {{"0000:01:00.0", 0x10de, "nvidia"}, {"0000:02:00.0", 0x1a03, ""}};
    facts.nodes = {{"/dev/nvidia0", "root", true}};
    return facts;
}

/// The first finding on a healthy machine after the change, as "check: message -> fix".
std::string after(const std::function<void(MachineFacts&)>& change)
{
    MachineFacts facts = healthy();
    change(facts);
    const Finding first = diagnose(facts).at(0);
    return first.check + ": " + first.message + " -> " + first.fix;
}

} // namespace

class DiagnosisTest : public QObject {
    Q_OBJECT

private slots:
    void aHealthyMachineHasNothingToFix()
    {
        const std::vector<Finding> findings = diagnose(healthy());
        QCOMPARE(findings.size(), 2U);
        QVERIFY(findings[0].check == "works" && findings[1].check == "works");
    }

    void openClFaults()
    {
        KS_CONTAINS(
            after([](auto& facts) { facts.installedIcds.push_back("/usr/lib/libnvidia-opencl.so.1"); }),
            "echo libnvidia-opencl.so.1 | sudo tee /etc/OpenCL/vendors/nvidia.icd");
        KS_CONTAINS(after([](auto& facts) {
                        facts.registrations.push_back(
                            {"/v/it's $(bad).icd", "other.so", "/usr/lib/libpocl.so.2.10"});
                    }),
                    R"(sudo mv '/v/it'\''s $(bad).icd')");
        KS_CONTAINS(after([](auto& facts) {
                        facts.survey.platforms[1].failure = {DriverFailure::Kind::Unloadable, 0,
                                                             "libLLVM.so.9: cannot open shared object file"};
                    }),
                    "dependency libLLVM.so.9 is missing. -> apt-file search libLLVM.so.9");
        KS_CONTAINS(after([](auto& facts) { facts.survey.host["CL_ICDL_OCL_VERSION"] = "OpenCL 2.1"; }),
                    "old-loader");
        QVERIFY(!contains(after([](auto& facts) {
                              facts.survey.host["CL_ICDL_OCL_VERSION"] = "OpenCL 3.0";
                              facts.survey.platforms[1].properties["CL_PLATFORM_VERSION"] =
                                  "OpenCL 3.1 LINUX";
                          }),
                          "old-loader"));
        KS_CONTAINS(after([](auto& facts) {
                        facts.survey.host["opencl_loaded"] = false, facts.distribution = "rocky rhel fedora";
                    }),
                    "sudo dnf install ocl-icd");
    }

    void aDriverThatOnlyAVariableNamesIsStillUnregistered()
    {
        MachineFacts facts = healthy();
        facts.installedIcds.emplace_back("/lib/libnvidia-opencl.so.1");
        facts.registrations.push_back({"OCL_ICD_FILENAMES", "libpocl.so.2", facts.registrations[0].path});
        facts.registrations.push_back({"OCL_ICD_FILENAMES", "libnvidia-opencl.so.1"});
        const std::vector<Finding> findings = diagnose(facts);
        QCOMPARE(findings.at(0).check, "icd-unregistered");
        QCOMPARE(findings.at(1).check, "works");
    }

    void systemFaults()
    {
        KS_CONTAINS(after([](auto& facts) { facts.nodes.push_back({"/dev/kfd", "render", false}); }),
                    "sudo usermod -aG render");
        KS_CONTAINS(after([](auto& facts) { facts.nodes[0].accessible = false; }), "setfacl");
        KS_CONTAINS(after([](auto& facts) { facts.gpus.push_back({"0000:03:00.0", 0x1002, ""}); }),
                    "AMD GPU at 0000:03:00.0 has no kernel driver");
        KS_CONTAINS(after([](auto& facts) { facts.gpus.push_back({"0000:00:02.0", 0x8086, "i915"}); }),
                    "apt install intel-opencl-icd");
        KS_CONTAINS(after([](auto& facts) {
                        facts.distribution = "debian trixie";
                        facts.gpus.push_back({"0000:00:02.0", 0x8086, "i915"});
                    }),
                    "apt install mesa-opencl-icd");
        KS_CONTAINS(after([](auto& facts) { facts.variables["CUDA_VISIBLE_DEVICES"] = ""; }),
                    "every GPU of that driver. -> unset CUDA_VISIBLE_DEVICES");
    }

    void cudaFaults()
    {
        KS_CONTAINS(after([](auto& facts) {
                        facts.survey.platforms[0].error =
                            "starting CUDA failed with error 999: unknown error";
                        facts.survey.platforms[0].failure.code = 999;
                    }),
                    "modprobe nvidia_uvm");
        KS_CONTAINS(
            after([](auto& facts) { facts.survey.platforms[0].properties["CUDA_DRIVER_VERSION"] = 12040; }),
            "cuda-nvrtc<12.5");
        KS_CONTAINS(after([](auto& facts) {
                        facts.survey.platforms[0]
                            .devices[0]
                            .properties["CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR"] = 6;
                    }),
                    "too old for it. -> conda install -c conda-forge 'cuda-nvrtc<12.10'");
        KS_CONTAINS(
            after([](auto& facts) { facts.nvrtcFailure = "failed to open libnvrtc-builtins.so.13.0"; }),
            "cannot compile: failed to open libnvrtc-builtins");
        KS_CONTAINS(after([](auto& facts) { facts.survey.host["cuda_loaded"] = false; }),
                    "though there is an NVIDIA GPU");
    }
};

QTEST_GUILESS_MAIN(DiagnosisTest)
#include "tst_diagnosis.moc"
