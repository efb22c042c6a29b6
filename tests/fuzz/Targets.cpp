#include "tests/fuzz/Targets.h"

#include <array>
#include <memory>
#include <stdexcept>

namespace ks::fuzz {

const std::map<std::string, Target>& targets()
{
    static const std::map<std::string, Target> all = {{"expression", expression},
                                                      {"csv", csv},
                                                      {"npy", npy},
                                                      {"safetensors", safetensors},
                                                      {"experiment", experiment},
                                                      {"words", words},
                                                      {"source", source},
                                                      {"log", log},
                                                      {"binary", binary},
                                                      {"protocol", protocol},
                                                      {"report", report},
                                                      {"launchers", launchers},
                                                      {"lsp", lsp}};
    return all;
}

bool accepts(const std::function<void()>& action)
{
    try {
        action();
        return true;
    } catch (const Failure& failure) {
        require(!failure.error().message.empty(), "a refusal says why");
        return false;
    }
}

void require(bool holds, const char* promise)
{
    if (!holds)
        throw std::logic_error(promise);
}

Type particleType()
{
    Type type{Type::Form::Struct, "Particle", 48};
    type.fields = {{"id", 0, scalarType(Scalar::Int16)},
                   {"pos", 16, vectorType(Scalar::Float, 3, true)},
                   {"taps", 32, arrayType(scalarType(Scalar::Double), 2)}};
    return type;
}

Scope sampleScope()
{
    static const std::map<std::string, Type> types = {{"x", scalarType(Scalar::Float)},
                                                      {"y", scalarType(Scalar::Int64)},
                                                      {"v", vectorType(Scalar::Half, 3, true)},
                                                      {"p", particleType()}};
    Scope scope = Scope().with("n", std::int64_t(16)).with("a", 2.5);
    scope.buffer = [](const std::string& name, bool) -> std::optional<BufferView> {
        static std::array<std::byte, 384> bytes;
        for (std::size_t k = 0; k < bytes.size(); ++k)
            bytes[k] = static_cast<std::byte>(k * k);
        const auto type = types.find(name);
        if (type == types.end())
            return std::nullopt;
        return BufferView{&type->second, bytes.data(), bytes.size() / type->second.size};
    };
    scope.knownNames = [] { return std::vector<std::string>{"n", "a", "x", "width"}; };
    scope.checkpoint = [calls = std::make_shared<int>()] {
        if (++*calls > 20)
            fail(Cause::Cancelled, "stopped");
    };
    return scope;
}

} // namespace ks::fuzz
