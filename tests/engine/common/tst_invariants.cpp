// What must hold for any input, tried on seeded random ones.
#include "engine/client/experiment/TomlReader.h"
#include "engine/client/files/TextFormat.h"
#include "engine/client/report/ResultJson.h"
#include "engine/client/report/SavedResults.h"
#include "engine/common/base/Text.h"
#include "engine/common/buffers/Fill.h"
#include "engine/common/expression/Evaluator.h"
#include "engine/common/plan/StatedType.h"
#include "engine/common/protocol/Channel.h"
#include "engine/common/protocol/RunRequests.h"
#include "engine/common/system/Descriptor.h"
#include "engine/common/timing/Statistics.h"
#include "tests/support/Sandbox.h"

#include <rapidcheck.h>

#include <cmath>
#include <cstring>
#include <random>

#include <sys/mman.h>
#include <unistd.h>

using namespace ks;
using namespace ks::test;

namespace {

struct Term {
    std::string text;
    std::int64_t value = 0;
    int precedence = 11;
};

/// Written with no more brackets than C needs. Numbers stay small, so nothing overflows.
Term anyTerm(std::mt19937& random, int depth)
{
    if (depth == 0 || random() % 5 == 0) {
        const auto value = static_cast<std::int64_t>(random() % 19) - 9;
        return {concat(value), value};
    }
    const Term left = anyTerm(random, depth - 1), right = anyTerm(random, depth - 1);
    const std::int64_t a = left.value, b = right.value;
    std::vector<Term> choices = {{"||", a || b, 1}, {"&&", a && b, 2}, {"|", a | b, 3},   {"^", a ^ b, 4},
                                 {"&", a & b, 5},   {"==", a == b, 6}, {"!=", a != b, 6}, {"<", a < b, 7},
                                 {">=", a >= b, 7}, {"+", a + b, 9},   {"-", a - b, 9},   {"*", a * b, 10}};
    if (b != 0)
        choices.insert(choices.end(), {{"/", a / b, 10}, {"%", a % b, 10}});
    if (b >= 0 && b < 3)
        choices.insert(choices.end(), {{"<<", a << b, 8}, {">>", a >> b, 8}});
    Term term = choices[random() % choices.size()];
    const auto operand = [](const Term& inner, bool bracket) {
        return bracket ? '(' + inner.text + ')' : inner.text;
    };
    term.text = concat(operand(left, left.precedence < term.precedence), ' ', term.text, ' ',
                       operand(right, right.precedence <= term.precedence));
    return term;
}

std::string anyText(const std::vector<std::string>& letters)
{
    return join(*rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(letters)), "");
}

Value anyValue(int depth)
{
    const int form = *rc::gen::inRange(0, depth > 0 ? 4 : 2);
    if (form == 0)
        return {numberText(*rc::gen::arbitrary<std::int64_t>())};
    if (form == 1)
        return {anyText({"a", " ", "\"", "'", "\\", "#", "\n", "\t", "\x01", "é", "]", ","})};
    Value::List items;
    Value::Table settings;
    for (int k = *rc::gen::inRange(0, 4); k > 0; --k)
        settings.push_back({concat(k % 2 ? "k" : "a.b ", k), items.emplace_back(anyValue(depth - 1))});
    return form == 2 ? Value{items} : Value{settings};
}

std::string flattened(const Value& value)
{
    std::string text = value.text()   ? concat(value.text()->size(), ':', *value.text())
                       : value.list() ? "["
                                      : "{";
    for (const Value& item : value.list() ? *value.list() : Value::List())
        text += flattened(item);
    for (const Setting& setting : value.table() ? *value.table() : Value::Table())
        text += setting.name + flattened(setting.value);
    return text + ';';
}

std::vector<double> anySamples()
{
    const auto ticks =
        *rc::gen::nonEmpty(rc::gen::container<std::vector<int>>(rc::gen::inRange(1, 1'000'000)));
    return {ticks.begin(), ticks.end()};
}

} // namespace

class PropertiesTest : public QObject {
    Q_OBJECT

private slots:
    void expressionsFollowThePrecedenceOfC()
    {
        QVERIFY(rc::check([](unsigned seed) {
            std::mt19937 random(seed);
            for (int round = 0; round < 10; ++round) {
                const Term term = anyTerm(random, 4);
                RC_ASSERT(concat(term.text, " = ", numberText(evaluate({term.text}, {}))) ==
                          concat(term.text, " = ", term.value));
            }
        }));
    }

    void numbersReadBackFromTheirText()
    {
        QVERIFY(rc::check([](double real, std::int32_t integer) {
            RC_ASSERT(evaluate({numberText(real)}, {}) == Number(real));
            RC_ASSERT(evaluate({numberText(std::int64_t(integer))}, {}) == Number(std::int64_t(integer)));
        }));
    }

    void anyStructIsPackedAtNaturalAlignments()
    {
        QVERIFY(rc::check([] {
            const std::vector<std::string> names = {"char", "short", "int", "long"};
            std::string declaration = "struct {";
            Value::Table fields;
            Bytes expected;
            std::size_t alignment = 1;
            const auto pad = [&](std::size_t to) { expected.resize((expected.size() + to - 1) / to * to); };
            for (int field = *rc::gen::inRange(1, 9); field > 0; --field) {
                const auto rank = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, 4));
                const std::size_t size = std::size_t(1) << rank;
                pad(size);
                alignment = std::max(alignment, size);
                Value::List values;
                for (int k = *rc::gen::inRange(1, 4); k > 0; --k) {
                    const std::int64_t value = *rc::gen::inRange(-128, 128);
                    values.push_back({concat(value)});
                    std::ranges::copy(std::as_bytes(std::span(&value, 1)).first(size),
                                      std::back_inserter(expected));
                }
                declaration += concat(' ', names[rank], " f", field, '[', values.size(), "];");
                fields.push_back({concat('f', field), {values}});
            }
            pad(alignment);
            RC_ASSERT(packValue({fields}, statedType({declaration + " }"}, false), {}).bytes == expected);
        }));
    }

    void aSummaryIsOrderedAndScalesWithItsSamples()
    {
        QVERIFY(rc::check([] {
            std::vector<double> samples = anySamples();
            const Timing timing = summarize(samples);
            RC_ASSERT(timing.minimum == std::ranges::min(samples));
            RC_ASSERT(timing.low <= timing.median && timing.median <= timing.high && timing.spread >= 0);
            const auto below =
                std::ranges::count_if(samples, [&](double time) { return time < timing.median; });
            const auto above =
                std::ranges::count_if(samples, [&](double time) { return time > timing.median; });
            RC_ASSERT(2 * std::max(below, above) <= std::ssize(samples));
            for (double& sample : samples)
                sample *= 4;
            const Timing slower = summarize(samples);
            RC_ASSERT(slower.median == 4 * timing.median && slower.spread == 4 * timing.spread);
            RC_ASSERT(std::abs(compareTimings(slower, timing).ratio - 4) < 1e-9);
            RC_ASSERT(!compareTimings(timing, timing).measurable);
        }));
    }

    void textRoundTripsInEveryEncoding()
    {
        QVERIFY(rc::check([](bool mark) {
            const auto choice = [](int count) { return *rc::gen::resize(100, rc::gen::inRange(0, count)); };
            const auto encoding = static_cast<TextFormat::Encoding>(choice(4));
            const TextFormat format{encoding,
                                    mark || encoding == TextFormat::Encoding::Utf16Little ||
                                        encoding == TextFormat::Encoding::Utf16Big,
                                    static_cast<TextFormat::LineEnd>(choice(3))};
            const std::string text =
                "ä;\n" + anyText({"a", "b", "1", " ", "\t", "\n", "é", "ß", "\"", "{", "}"}) + "µ\n";
            const DecodedText back = decodeText(encodeText(text, format));
            RC_ASSERT(back.text == text);
            RC_ASSERT(back.format == format);
        }));
    }

    void valuesRoundTripThroughToml()
    {
        QVERIFY(rc::check([] {
            const Value value = anyValue(3);
            const Value back = readToml("v = " + tomlText(value), "a.toml").table()->at(0).value;
            RC_ASSERT(flattened(back) == flattened(value));
        }));
    }

    void resultsRoundTripThroughJson()
    {
        QVERIFY(rc::check([](std::uint32_t global) {
            RunResult result{static_cast<RunStatus>(*rc::gen::resize(100, rc::gen::inRange(0, 8)))};
            result.deviceName = anyText({"a", "\"", "\\", "\n", "é", "<"});
            result.time = summarize(anySamples());
            result.launches = {{"k", {global}, {1}, 1, result.time}};
            const Json document = {{"results", Json::array({resultJson(result, "/")})}};
            const RunResult back = resultsFromJson(parseJson(jsonText(document), "a"), "a").at(0);
            RC_ASSERT(back.status == result.status && back.deviceName == result.deviceName);
            RC_ASSERT(back.launches.at(0).kernel == "k");
            const Timing& time = back.launches[0].time;
            RC_ASSERT(std::tie(time.median, time.low, time.high) ==
                      std::tie(result.time.median, result.time.low, result.time.high));
        }));
    }

    void messagesRoundTripThroughAChannel()
    {
        QVERIFY(rc::check([](const std::string& binary, std::uint64_t size, std::uint16_t id) {
            Build build{true, anyText({"a", "\n", "\"", "é"})};
            build.binary = toBytes(binary + std::string(id % 10 == 0 ? 600'000 : 0, 'x'));
            build.kernels = {{"k", "k", {{"p", Parameter::Kind::Buffer, {.size = size}}}}};
            Message message = pack(Message::Kind::Reply, build);
            message.id = id;
            const Descriptor file(memfd_create("frames", 0));
            RC_ASSERT(Channel(-1, file.number()).write(message));
            lseek(file.number(), 0, SEEK_SET);
            const Message read = Channel(file.number(), -1).read().value();
            const Build back = unpack<Build>(read);
            RC_ASSERT(read.id == id && back.log == build.log && back.binary == build.binary);
            RC_ASSERT(back.kernels.at(0).parameters.at(0).type.size == size);
        }));
    }
};

QTEST_GUILESS_MAIN(PropertiesTest)
#include "tst_invariants.moc"
