// Writes what was inferred for one launch into the experiment, wherever that says nothing.
#pragma once

#include "engine/client/arguments/Guess.h"
#include "engine/client/arguments/sizes/Inference.h"

namespace ks {

class GuessWriter {
public:
    GuessWriter(Experiment& experiment, LaunchSpec& launch, const guessing::Inference& inference,
                Guesses& guesses);

    /// `given` is what the host code passes, if that is a constant.
    void writeArgument(const Parameter& parameter, std::optional<Number> given = {});
    void writeHelpers();
    /// `path` is "launch.0" or the like. With `inBlocks`, a grid is preferred to a global size.
    void writeLaunch(const std::string& path, bool inBlocks);

private:
    void writePointerTable(const Parameter& parameter);
    Value newBuffer(std::string entry, const std::string& name, const Type& element);
    Value valueFor(const std::string& name, const Type& type);
    void completeBuffer(const std::string& entry, const std::string& name, const Parameter& parameter,
                        bool invents);
    Value fillFor(const guessing::InferredBuffer& buffer, const Type& type) const;
    void state(const std::string& name, Value value, const std::string& reason);
    void stateKey(const std::string& name, const std::string& key, Value value);
    void doubt(const std::string& name, const std::string& reason);

    Experiment& m_experiment;
    LaunchSpec& m_launch;
    const guessing::Inference& m_inference;
    Guesses& m_guesses;
};

/// Whether the experiment leaves out that parameter, or the size of its buffer.
bool isMissing(const Experiment& experiment, const LaunchSpec& launch, const Parameter& parameter);

} // namespace ks
