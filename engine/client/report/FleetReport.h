// The part of a report that tells a fleet's groups and its odd machines.
#pragma once

#include "engine/client/report/Fleet.h"

namespace ks {

/// Group N, from 0, links to the chapter "machine-N".
std::string fleetHtml(const Fleet& fleet, std::span<const Survey> surveys);
std::string fleetMarkdown(const Fleet& fleet, std::span<const Survey> surveys);
std::string fleetText(const Fleet& fleet, std::span<const Survey> surveys);
Json fleetJson(const Fleet& fleet, std::span<const Survey> surveys);

} // namespace ks
