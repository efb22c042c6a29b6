#include "engine/common/plan/Configurations.h"

#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"

namespace ks {

std::vector<Configuration> problemSizesOf(const Experiment& experiment)
{
    std::vector<Configuration> problems(1);
    for (const Setting& axis : experiment.sweep) {
        const Value::List values = axis.value.list() ? *axis.value.list() : Value::List{axis.value};
        if (values.empty())
            fail(Cause::Usage, "the list is empty", axis.value.place);
        if (problems.size() * values.size() > maxProblemSizes)
            fail(Cause::Usage, concat("a sweep may have at most ", maxProblemSizes, " problem sizes"),
                 axis.value.place);
        std::vector<Configuration> longer;
        for (const Configuration& problem : problems) {
            for (const Value& value : values)
                longer.emplace_back(problem).push_back({axis.name, value});
        }
        problems = std::move(longer);
    }
    return problems;
}

Value::Table tunablesOf(const Experiment& experiment)
{
    Value::Table tunables;
    for (const Setting& define : experiment.defines) {
        if (define.value.list())
            tunables.push_back(define);
    }
    for (const Setting& tunable : experiment.tunables)
        tunables.push_back(tunable.value.list()
                               ? tunable
                               : Setting{tunable.name, {Value::List{tunable.value}, tunable.value.place}});
    for (const Setting& tunable : tunables) {
        if (tunable.value.list()->empty())
            fail(Cause::Usage, "the list is empty", tunable.value.place);
    }
    return tunables;
}

Configuration completed(const Experiment& experiment, const Configuration& chosen)
{
    Configuration config;
    for (const Value::Table& axes : {experiment.sweep, tunablesOf(experiment)}) {
        for (const Setting& axis : axes) {
            const Value* value = findSetting(chosen, axis.name);
            const Value::List* list = axis.value.list();
            config.push_back({axis.name, value                    ? *value
                                         : list && !list->empty() ? list->front()
                                                                  : axis.value});
        }
    }
    return config;
}

} // namespace ks
