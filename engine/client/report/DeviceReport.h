// Reports of machines and their devices.
#pragma once

#include "engine/client/catalog/Selector.h"

namespace ks {

enum class ReportFormat { Html, Json, Markdown, Text };

/// By the file's ending; fails with Cause::Usage if that is none of .html, .json, .md and .txt.
ReportFormat reportFormatOf(const std::string& path);

std::string deviceReport(std::span<const Survey> surveys, ReportFormat format);
/// A line for each platform and device, with the default device marked.
std::string deviceListText(std::span<const Survey> surveys);

/// The surveys with only the devices that listDevices() gives, under the ids that they had.
std::vector<Survey> narrowed(const std::vector<Survey>& surveys, const DeviceNeed& need);
std::vector<Survey> anonymised(std::vector<Survey> surveys);

} // namespace ks
