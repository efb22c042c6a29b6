#include "engine/client/experiment/TomlPatch.h"

#include "engine/client/experiment/TomlList.h"
#include "engine/client/experiment/TomlReader.h"
#include "engine/client/files/Files.h"
#include "engine/common/base/Text.h"

#include <algorithm>
#include <filesystem>
#include <span>

namespace ks {
namespace {

using Kind = TomlItem::Kind;

std::size_t sharedKeys(const KeyPath& a, const KeyPath& b)
{
    return static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
}

bool isUnder(const KeyPath& path, const KeyPath& ancestor)
{
    return sharedKeys(path, ancestor) == ancestor.size();
}
std::size_t lineStart(const std::string& text, std::size_t at)
{
    return at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
}
std::size_t nextLine(const std::string& text, std::size_t at)
{
    return std::min(text.find('\n', at), text.size() - 1) + 1;
}

/// The value inside one table for each key of the path from `depth` on.
Value nested(const KeyPath& path, std::size_t depth, Value value)
{
    for (std::size_t k = path.size(); k-- > depth;)
        value = {Value::Table{{path[k], value}}};
    return value;
}

/// `key = value` for a table at `depth`. Keys that the text has opened with dots must go on with dots.
std::string pairText(const KeyPath& path, std::size_t depth, std::size_t dotted, const Value& value)
{
    std::string text;
    for (; depth < dotted; ++depth)
        text += path[depth] + '.';
    const std::string table = tomlText(nested(path, depth, value));
    return text + table.substr(2, table.size() - 4);
}

/// How many of the path's keys its siblings in the table at `depth` spell with dots.
std::size_t dottedDepth(const std::vector<TomlItem>& items, const KeyPath& path, std::size_t depth)
{
    std::size_t dotted = depth;
    for (const TomlItem& item : items) {
        if (item.kind != Kind::Section && item.path.size() - item.ownKeys == depth)
            dotted = std::max(dotted, sharedKeys(item.path, path));
    }
    return dotted;
}

std::string addedInline(std::string toml, const std::vector<TomlItem>& items, const TomlItem& holder,
                        const KeyPath& path, const Value& value)
{
    const std::size_t depth = holder.path.size();
    const bool isList = toml[holder.valueBegin] == '[' && parseInteger(path[depth]);
    std::size_t last = 0;
    for (const TomlItem& item : items) {
        if (item.path.size() > depth && isUnder(item.path, holder.path))
            last = std::max(last, item.end);
    }
    const Value inner = nested(path, depth + isList, value);
    if (last == 0 || (!isList && toml[holder.valueBegin] != '{'))
        return toml.replace(holder.valueBegin, holder.end - holder.valueBegin,
                            tomlText(isList ? Value{Value::List{inner}} : inner));
    return toml.insert(last, ", " + (isList ? tomlText(inner)
                                            : pairText(path, depth, dottedDepth(items, path, depth), value)));
}

/// Sections go in the order in which the manual lists them, above the comments of the one that follows.
std::string addedSection(std::string toml, const std::vector<TomlItem>& items, const KeyPath& path,
                         const Value& value)
{
    const auto rank = [](const std::string& name) {
        return std::string_view("defines tune sweep args launch reference loop").find(name);
    };
    const bool repeated = parseInteger(path[1]).has_value();
    std::string section = repeated ? concat("[[", path[0], "]]\n") : concat('[', path[0], "]\n");
    if (const std::size_t depth = repeated ? 2 : 1; path.size() > depth)
        section += pairText(path, depth, depth, value) + '\n';
    std::size_t previousEnd = 0;
    for (const TomlItem& item : items) {
        if (item.kind == Kind::Section && rank(item.path[0]) > rank(path[0]) && !repeated)
            return toml.insert(previousEnd, '\n' + section);
        if (item.kind != Kind::Member)
            previousEnd = nextLine(toml, item.end);
    }
    return concat(toml, toml.ends_with("\n\n") ? "" : "\n", section);
}

std::string addedLine(std::string toml, const std::vector<TomlItem>& items, const TomlItem* section,
                      const KeyPath& path, const Value& value)
{
    const std::size_t depth = section ? section->path.size() : 0;
    const std::size_t dotted = dottedDepth(items, path, depth);
    // A table that so far exists only through a deeper header, as p in [args.p.pos], needs its own.
    std::size_t implied = 0;
    for (const TomlItem& item : items)
        implied = std::max(implied, item.kind == Kind::Section ? sharedKeys(item.path, path) : 0);
    if (implied > std::max<std::size_t>(dotted, 1) && path[0] == "args")
        return concat(toml, "\n[", join(std::span(path).first(implied), "."), "]\n",
                      pairText(path, implied, implied, value), '\n');
    if (!section && dotted == 0 && path.size() > 1)
        return addedSection(std::move(toml), items, path, value);
    std::size_t at = section ? nextLine(toml, section->end) : 0;
    for (const TomlItem* item = section ? section + 1 : items.data();
         item != items.data() + items.size() && item->kind != Kind::Section; ++item) {
        if (item->kind == Kind::Line)
            at = nextLine(toml, item->end);
    }
    return toml.insert(at, pairText(path, depth, dotted, value) + '\n');
}

bool isToml(const std::string& text)
{
    try {
        readToml(text, "");
        return true;
    } catch (const Failure&) {
        return false;
    }
}

/// Changes only the parts that differ, so that the others keep their spelling and their comments.
std::string withReplaced(std::string toml, const std::vector<TomlItem>& items, const TomlItem& item,
                         const Value& value)
{
    const Value root = isToml(toml) ? readToml(toml, "") : Value();
    const Value* old = findValue(root, item.path);
    const auto below = [&](const std::string& key) {
        KeyPath path = item.path;
        path.push_back(key);
        return path;
    };
    if (old && tomlText(*old) == tomlText(value))
        return toml;
    if (old && old->table() && value.table()) {
        for (const Setting& setting : *value.table())
            toml = withSetting(toml, below(setting.name), setting.value);
        for (const Setting& setting : *old->table())
            toml =
                findSetting(*value.table(), setting.name) ? toml : withoutSetting(toml, below(setting.name));
        return toml;
    }
    const bool areLists = old && old->list() && value.list();
    return toml.replace(item.valueBegin, item.end - item.valueBegin,
                        areLists ? rewrittenList(toml, items, item, *old->list(), *value.list())
                                 : tomlText(value));
}

void eraseItem(std::string& toml, const TomlItem& item)
{
    std::size_t begin = item.begin;
    std::size_t end = item.end;
    const std::size_t next = toml.find_first_not_of(" \t", end);
    if (item.kind != Kind::Member && next != std::string::npos && toml[next] == '#') {
        end = next; // its comment stays
    } else if (item.kind != Kind::Member) {
        begin = lineStart(toml, begin);
        end = nextLine(toml, end);
        begin -= item.kind == Kind::Section && begin >= 2 && toml[begin - 2] == '\n';
    } else if (const std::size_t after = toml.find_first_not_of(" \t", end); toml[after] == ',') {
        end = toml.find_first_not_of(" \t", after + 1);
    } else {
        const std::size_t before = toml.find_last_not_of(" \t", begin - 1);
        begin = toml[before] == ',' ? before : before + 1;
    }
    toml.erase(begin, end - begin);
}

} // namespace

std::string withSetting(const std::string& toml, const KeyPath& path, const Value& value)
{
    if (!toml.ends_with('\n'))
        return withSetting(toml + '\n', path, value);
    const std::vector<TomlItem> items = outlineToml(toml, "");
    const TomlItem* holder = nullptr;
    for (const TomlItem& item : items) {
        if (item.kind != Kind::Section && item.path == path)
            return withReplaced(toml, items, item, value);
        if (isUnder(item.path, path))
            return withSetting(withoutSetting(toml, path), path, value);
        if (isUnder(path, item.path) && (!holder || item.path.size() > holder->path.size()))
            holder = &item;
    }
    const std::string added = holder && holder->kind != Kind::Section
                                  ? addedInline(toml, items, *holder, path, value)
                                  : addedLine(toml, items, holder, path, value);
    return isToml(added) || !isToml(toml) ? added : toml;
}

std::string withoutSetting(std::string toml, const KeyPath& path)
{
    std::vector<TomlItem> doomed;
    for (const TomlItem& item : outlineToml(toml, "")) {
        if (isUnder(item.path, path) && (doomed.empty() || item.begin >= doomed.back().end))
            doomed.push_back(item);
    }
    for (auto item = doomed.rbegin(); item != doomed.rend(); ++item)
        eraseItem(toml, *item);
    return toml;
}

std::string groupSizeName(std::size_t launch, std::size_t axis)
{
    return concat("local_", "xyz"[axis], launch > 0 ? concat('_', launch + 1) : "");
}

Value::List globalSizesOf(Value::List grid, const Value::List& block)
{
    grid.resize(std::max(grid.size(), block.size()), {"1"});
    for (std::size_t axis = 0; axis < block.size(); ++axis) {
        if (grid[axis].text() && block[axis].text())
            grid[axis].content = concat('(', *grid[axis].text(), ") * (", *block[axis].text(), ')');
    }
    return grid;
}

namespace {

std::string withGroupSize(std::string toml, const Value& root, std::size_t launch, const Value::Table& winner)
{
    Value::List sizes;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::string name = groupSizeName(launch, axis);
        if (const Value* size = findSetting(winner, name);
            size && !findValue(root, {"tune", name}) && !findValue(root, {"defines", name}))
            sizes.push_back(*size);
    }
    if (sizes.empty())
        return toml;
    const auto keyOf = [&](const char* key) { return KeyPath{"launch", concat(launch), key}; };
    const auto listAt = [&](const char* key) {
        const Value* value = findValue(root, keyOf(key));
        return !value ? Value::List() : value->list() ? *value->list() : Value::List{*value};
    };
    const char* key = listAt("block").empty() ? "local" : "block";
    if (!listAt("grid").empty())
        toml = withSetting(withoutSetting(toml, keyOf("grid")), keyOf("global"),
                           {globalSizesOf(listAt("grid"), listAt(key))});
    return withSetting(toml, keyOf(key), sizes.size() == 1 ? sizes[0] : Value{sizes});
}

} // namespace

std::string withWinner(std::string toml, const Value::Table& winner)
{
    const Value root = readToml(toml, "");
    const Value* launches = findValue(root, {"launch"});
    for (std::size_t k = 0; k < (launches && launches->list() ? launches->list()->size() : 1); ++k)
        toml = withGroupSize(std::move(toml), root, k, winner);
    for (const char* section : {"defines", "tune"}) {
        for (const Setting& setting : winner) {
            const Value* choices = findValue(root, {section, setting.name});
            if (!choices || !choices->list())
                continue;
            Value::List items = *choices->list();
            std::erase_if(items,
                          [&](const Value& item) { return tomlText(item) == tomlText(setting.value); });
            items.insert(items.begin(), setting.value);
            toml = withSetting(toml, {section, setting.name}, {items});
        }
    }
    return toml;
}

std::string relocatedExperiment(const std::string& toml, const std::string& from, const std::string& to,
                                const std::map<std::string, std::string>& moved)
{
    using Path = std::filesystem::path;
    Value root;
    try {
        root = readToml(toml, from);
    } catch (const Failure&) {
        return toml;
    }
    std::string result = toml;
    for (const TomlItem& item : outlineToml(toml, from)) {
        const KeyPath& path = item.path;
        const bool isData =
            path[0] == "args" && path.size() > 2 && (path.back() == "file" || path.back() == "expect_file");
        const bool isSource = path[0] == "source" || path[0] == "python" ||
                              (path[0] == "reference" && std::ranges::count(path, "source") > 0);
        const Value* value = isData || isSource ? findValue(root, path) : nullptr;
        if (!value || !value->text())
            continue;
        const std::string file = absolutePath(*value->text(), Path(from).parent_path());
        const Path now = moved.contains(file) ? moved.at(file) : file;
        const std::string relative = now.lexically_relative(Path(to).parent_path());
        const bool comesNear =
            from != to && Path(*value->text()).is_absolute() && !relative.starts_with("..");
        if (comesNear || now != absolutePath(*value->text(), Path(to).parent_path()))
            result = withSetting(result, path, {relative.starts_with("../../") ? now.string() : relative});
    }
    return result;
}

const Value* findValue(const Value& root, const KeyPath& path)
{
    const Value* value = &root;
    for (const std::string& key : path) {
        const auto index = static_cast<std::size_t>(parseInteger(key).value_or(-1));
        if (value->list() && index < value->list()->size())
            value = &(*value->list())[index];
        else
            value = value->table() ? findSetting(*value->table(), key) : nullptr;
        if (!value)
            return nullptr;
    }
    return value;
}

} // namespace ks
