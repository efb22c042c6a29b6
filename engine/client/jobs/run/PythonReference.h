// Takes a run's inputs and expected values from the experiment's Python script. See docs/python.md.
#pragma once

#include "engine/client/jobs/run/Preparation.h"

namespace ks {

/// The script's text, with unsaved edits. Nothing is run.
std::string pythonScriptOf(const Draft& draft);

/// Afterwards the arrays are data files of the run. A function is called only if the script, a file that it
/// has read or one of its arguments has changed.
void applyPythonReference(Preparation& prepared, const Draft& draft, double timeout,
                          const Compiler& compiler);

/// Whether a script's expected() gave any of a RunSpec's files.
bool hasPythonExpectation(const std::map<std::string, std::string>& files);

} // namespace ks
