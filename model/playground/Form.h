// Which settings a form offers, given the kernels' signatures and what the experiment already says.
#pragma once

#include "engine/client/jobs/run/Inspect.h"
#include "model/playground/CurrentExperiment.h"

namespace ks {

struct FormField {
    enum class Kind {
        Expression,
        Number, ///< An expression that can be dragged while it is a plain number.
        List,   ///< Expressions with commas between them.
        Words,  ///< The same, of what are not expressions.
        Text,
        File,
        Choice,
        Flag, ///< Set to its one choice, or absent.
    };

    /// What the text that shows while it is empty is.
    enum class Hint { Default, Example, Guess };

    KeyPath path;
    QString label;
    Kind kind = Kind::Expression;
    bool primary = true; ///< Otherwise it shows only when it is set, or asked for.
    QString hint;
    QStringList choices;
    bool real = false;
    Hint hintKind = Hint::Default;
    std::optional<double> least, most; ///< Of dragging.

    bool operator==(const FormField&) const = default;
};

struct FormGroup {
    QString title, subtitle;
    std::vector<FormField> fields;
    KeyPath removable; ///< Empty if the group must stay.
    bool takesFile = false;
    bool isInput = false; ///< A buffer that the kernel only reads.
    QString note;

    bool operator==(const FormGroup&) const = default;
};

std::vector<FormGroup> argumentsForm(const CurrentExperiment& experiment, const Inspection& inspection);
std::vector<FormGroup> launchForm(const CurrentExperiment& experiment, const Inspection& inspection);
std::vector<FormGroup> tuningForm(const CurrentExperiment& experiment, const Inspection& inspection);

QString fieldText(const FormField& field, const Value* value);
/// Nothing for an empty text. Fails if the text is a broken array or table.
std::optional<Value> fieldValue(const FormField& field, const QString& text);
/// Empty if the value's expressions can be parsed.
QString syntaxProblem(const FormField& field, const Value& value);
/// A plain number moved by steps that suit its size, or by hundredths of its limits, and kept within those.
/// Empty if the text is not one.
QString nudged(const QString& number, int steps, const FormField& field);

} // namespace ks
