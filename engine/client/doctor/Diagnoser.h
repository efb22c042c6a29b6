// Collects the doctor's findings about one machine. Each back end adds those about its platforms.
#pragma once

#include "engine/client/compile/FrontEnd.h"
#include "engine/client/doctor/Diagnosis.h"
#include "engine/client/doctor/Remedies.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/PropertyDecoding.h"

#include <algorithm>

namespace ks {

inline constexpr unsigned nvidiaId = 0x10de, amdId = 0x1002, intelId = 0x8086;

/// The command that makes the OpenCL loader skip that driver.
std::string unregister(const IcdRegistration& registration);

class Diagnoser {
public:
    explicit Diagnoser(const MachineFacts& machine);

    void add(Finding::Severity severity, const char* check, const std::string& message,
             const std::string& fix)
    {
        findings.push_back({severity, check, cleanText(message), cleanText(fix)});
    }
    std::string install(Software software) const { return installCommand(facts.distribution, software); }
    bool failedToLoad(const char* key) const { return numberIn(m_survey.host, key) == 0U; }
    std::string whyNotLoaded(const char* key) const
    {
        return m_survey.hostErrors.contains(key) ? m_survey.hostErrors.at(key) : "";
    }
    bool hasCard(unsigned vendor) const
    {
        return std::ranges::find(facts.gpus, vendor, &PciGpu::vendor) != facts.gpus.end() ||
               (vendor == nvidiaId &&
                std::ranges::any_of(facts.nodes, [](auto& node) { return contains(node.path, "nvidia"); }));
    }
    /// Whether another finding says why that vendor's cards are missing, so that installing would not help.
    bool isExplained(unsigned vendor) const
    {
        if (vendor == nvidiaId)
            return numberIn(m_survey.host, "cuda_loaded") == 1U;
        return std::ranges::any_of(findings, [](const Finding& finding) {
            return finding.check == "hiding-variable" || finding.check == "node-permission";
        });
    }
    IcdRegistration registrationOf(const Platform& platform) const
    {
        const auto found =
            std::ranges::find(facts.registrations, platform.driver.library, &IcdRegistration::library);
        return found == facts.registrations.end() ? IcdRegistration{platform.driver.library} : *found;
    }
    std::string fixForDriver(const Platform& platform) const
    {
        return frontEndOf(platform.backend).fixForBrokenDriver(*this, platform);
    }

    const MachineFacts& facts;
    std::vector<Finding> findings;

private:
    void checkLoader();
    void checkRegistrations();
    void checkUnregistered();
    void checkVariables();
    void checkNodes();
    void checkGpu(const PciGpu& gpu);
    void checkCudaLibraries();
    void checkDevices(const Platform& platform);

    const Survey& m_survey;
};

} // namespace ks
