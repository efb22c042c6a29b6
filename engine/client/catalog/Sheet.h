// The properties of one thing or of several side by side, grouped and in words: what every view shows.
#pragma once

#include "engine/client/catalog/BenchResult.h"
#include "engine/client/catalog/PropertyText.h"
#include "engine/common/device/Survey.h"

namespace ks {

/// A headline fact that devices of either back end have.
struct Highlight {
    std::string key, label, text;
};

std::vector<Highlight> highlights(const Device& device);

/// One column: a machine, a platform or a device.
struct Subject {
    std::string title;
    Json values = Json::object();
    std::map<std::string, std::string> errors;
    std::vector<Highlight> summary;
    BenchResults measured;
};

Subject subjectOf(const Survey& survey);
Subject subjectOf(const Platform& platform);
/// `machine` goes into the title if it is not empty.
Subject subjectOf(const Device& device, const std::string& machine = {});

struct SheetCell : ValueText {
    Json value; ///< Null if the subject lacks the property, or could not tell.
    std::string error;
    std::string message; ///< The whole cell in one line: the value, the error, or a dash.
};

struct SheetRow {
    std::string key, label, meaning;
    bool derived = false;
    bool differs = false;
    std::vector<SheetCell> cells;
};

struct SheetGroup {
    std::string title;
    std::vector<SheetRow> rows;
};

struct Sheet {
    std::vector<std::string> columns;
    std::vector<SheetGroup> groups;
};

struct SheetFilter {
    std::string search; ///< Words that must all occur in a row's group, label, constant, meaning or values.
    bool differencesOnly = false; ///< Also drops what the lists of a row have in common.
};

/// Several devices begin with their highlights, which line up even between back ends.
Sheet makeSheet(const std::vector<Subject>& subjects);
Sheet filtered(Sheet sheet, const SheetFilter& filter);

} // namespace ks
