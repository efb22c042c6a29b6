#include "engine/common/plan/VerdictText.h"

#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/plan/Shape.h"

#include <algorithm>
#include <cmath>

namespace ks {

std::string verifiedText(const RunResult& result)
{
    if (!isVerified(result))
        return {};
    const double percent = std::floor(1000 * coverageOf(result)) / 10;
    return percent >= 100 ? "verified"
                          : concat("partly verified (", percent < 0.1 ? "<0.1" : shortestText(percent), "%)");
}

std::string worstErrorText(const RunResult& result)
{
    std::optional<double> worst;
    for (const BufferResult& buffer : result.buffers) {
        if (buffer.verdict)
            worst = std::max(worst.value_or(0), buffer.verdict->worstAbsolute);
    }
    if (!worst)
        return result.checks.empty() ? "" : "by its conditions alone";
    return *worst == 0 ? "exact" : "worst error " + significantText(*worst);
}

std::string mismatchText(const BufferResult& buffer, const Mismatch& mismatch)
{
    return concat(buffer.name, '[', mismatch.index, ']', mismatch.field.empty() ? "" : ".", mismatch.field,
                  " is ", mismatch.actual, ", expected ", mismatch.expected);
}

std::string oracleText(Oracle oracle)
{
    switch (oracle) {
    case Oracle::Reference: return " against the reference";
    case Oracle::SecondDevice: return " against the second device";
    case Oracle::FirstConfiguration: return " against the first configuration";
    default: return {};
    }
}

std::string failureText(const RunResult& result)
{
    if (result.error)
        return result.error->message;
    for (const BufferResult& buffer : result.buffers) {
        if (buffer.verdict && !buffer.verdict->first.empty())
            return mismatchText(buffer, buffer.verdict->first.front()) + oracleText(buffer.verdict->oracle);
    }
    const auto check = std::ranges::find(result.checks, false, &CheckResult::holds);
    return check == result.checks.end() ? "" : concat("this condition does not hold: ", check->condition);
}

std::string exampleText(const Variation& variation)
{
    const auto trial = std::ranges::find_if(variation.trials, [&](const Trial& one) {
        return one.status != RunStatus::Ok && (one.status == RunStatus::Refused) == variation.holds;
    });
    return trial == variation.trials.end()
               ? ""
               : concat("at ", variation.name, " = ", trial->value,
                        trial->seed ? concat(" with seed ", trial->seed) : "", ", ", trial->message);
}

std::vector<std::string> differencesBetween(const RunResult& a, const RunResult& b)
{
    std::vector<std::string> differences;
    const auto compare = [&](const std::string& what, const std::string& first, const std::string& second) {
        if (first != second && !first.empty() && !second.empty())
            differences.push_back(concat(what, ": ", first, " and ", second));
    };
    for (const BufferResult& buffer : a.buffers) {
        const auto other = std::ranges::find(b.buffers, buffer.name, &BufferResult::name);
        if (other != b.buffers.end() && differences.empty())
            compare(concat("the runs differ in the size of '", buffer.name, "'"), groupedText(buffer.count),
                    groupedText(other->count));
    }
    for (std::size_t k = 0;
         a.launches.size() == b.launches.size() && k < a.launches.size() && differences.empty(); ++k) {
        compare("the runs differ in their global size", shapeText(a.launches[k].global),
                shapeText(b.launches[k].global));
        compare("the runs differ in their number of passes", concat(a.launches[k].passes),
                concat(b.launches[k].passes));
    }
    compare("the runs were timed by different methods", a.method, b.method);
    compare("the runs differ in the state of the cache", a.cold ? "cold" : "warm", b.cold ? "cold" : "warm");
    return differences;
}

} // namespace ks
