// Expressions, filling, packing and verifying, with no device.
#include "engine/common/base/Text.h"
#include "engine/common/buffers/Verify.h"
#include "engine/common/expression/Evaluator.h"
#include "engine/common/plan/StatedType.h"
#include "tests/support/Sandbox.h"

#include <rapidcheck.h>

#include <cmath>
#include <cstring>
#include <numeric>

using namespace ks;
using namespace ks::test;

namespace {

std::string valueOf(const std::string& text)
{
    return numberText(evaluate({text}, {}));
}

template <class T>
std::vector<T> filled(const std::string& text, Scalar scalar, std::size_t count, const Scope& scope = {})
{
    std::vector<T> values(count);
    fillBuffer({text}, scalarType(scalar), count, reinterpret_cast<std::byte*>(values.data()), scope);
    return values;
}

Verdict verdictOf(const std::vector<float>& actual, const std::vector<float>& expected,
                  const Tolerance& tolerance = {})
{
    const Type type = scalarType(Scalar::Float);
    return compareBuffers({&type, std::as_bytes(std::span(actual)).data(), actual.size()},
                          {std::as_bytes(std::span(expected)).data()}, tolerance)
        .verdict;
}

} // namespace

class EvaluationTest : public QObject {
    Q_OBJECT

private slots:
    void followsC()
    {
        for (const auto& [text, value] :
             std::map<std::string, std::string>{{"1 + 2 * 3 << 1", "14"},
                                                {"-7 / 2", "-3"},
                                                {"-7 % 2", "-1"},
                                                {"7 / 2.0", "3.5"},
                                                {"1 | 2 ^ 3 & 4 == 4", "3"},
                                                {"0 ? 1 : 0 ? 2 : 3", "3"},
                                                {"0 && 1 / 0", "0"},
                                                {"0x10 + 010 + 1u", "25"},
                                                {"1e3f", "1000.0"},
                                                {"(int)-2.7", "-2"},
                                                {"uchar(300)", "44"},
                                                {"half(2049)", "2048.0"},
                                                {"ceil_div(10, 4) + round_up(10, 4)", "15"},
                                                {"sqrtf(16) + erf(0)", "4.0"},
                                                {"sum(k, 0, 1000, sum(j, 0, k, 1))", "499500"},
                                                {"max_of(k, -2, 2, k * k) - min_of(k, 3, 5, k)", "1"},
                                                {"(-9223372036854775807 - 1) / -1", "-9223372036854775808"}})
            QCOMPARE(valueOf(text), value);
    }

    void errorsSayWhatAndWhere()
    {
        for (const auto& [text, message] :
             std::map<std::string, std::string>{{"1 +", "a value is missing at character 4"},
                                                {"0,5", "write fractions with a point"},
                                                {"sqr(2)", "did you mean 'sqrt'"},
                                                {"1 / 0", "division by zero"},
                                                {"2.0 ^ 2", "use pow"},
                                                {"i", "only in fill and expect"},
                                                {std::string(500, '('), "nests more than"},
                                                {"sum(k, 0, 1 << 60, k)", "20 million terms"}})
            KS_CONTAINS(errorOf([text = text] { valueOf(text); }).message, message);
    }

    void blocksAgreeWithPlainArithmetic()
    {
        QVERIFY(rc::check([](std::int16_t a, std::uint8_t b, std::uint8_t terms) {
            const auto values = filled<std::int64_t>(
                concat("i % 3 ? (", a, ") * i / (", b, " + 1) : sum(k, i, i + ", terms, ", k ^ i)"),
                Scalar::Int64, 700);
            for (std::int64_t i = 0; i < 700; ++i) {
                std::int64_t sum = 0;
                for (std::int64_t k = i; k < i + terms; ++k)
                    sum += k ^ i;
                RC_ASSERT(values[static_cast<std::size_t>(i)] == (i % 3 ? a * i / (b + 1) : sum));
            }
        }));
    }

    void onlyTheTakenBranchReadsABuffer()
    {
        const Type type = scalarType(Scalar::Int32);
        const std::vector<int> data = {5, 6, 7};
        const Scope scope{.buffer = [&](const std::string&, bool) {
            return BufferView{&type, std::as_bytes(std::span(data)).data(), 3};
        }};
        QCOMPARE(filled<int>("i > 0 ? x[i - 1] : 0", Scalar::Int32, 3, scope), (std::vector{0, 5, 6}));
        KS_CONTAINS(errorOf([&] { filled<int>("x[i + 1]", Scalar::Int32, 3, scope); }).message,
                    "index 3 is outside 'x', which has 3 values, at i = 2");
    }

    /// Stored experiments depend on these very numbers.
    void randomNumbersNeverChange()
    {
        QCOMPARE(join(filled<int>("randint(0, 1000)", Scalar::Int32, 4, {.seed = 1}), " "),
                 std::string("256 559 276 539"));
        const auto values = filled<float>("random(0, 1)", Scalar::Float, 100'000, {.seed = 2});
        QVERIFY(std::ranges::min(values) >= 0 && std::ranges::max(values) < 1);
        QVERIFY(std::abs(std::reduce(values.begin(), values.end(), 0.0) / 1e5 - 0.5) < 0.005);
    }

    void sixteenBitFloatsRoundTrip()
    {
        for (const Scalar scalar : {Scalar::Half, Scalar::BFloat16}) {
            for (unsigned bits = 0; bits < 65536; ++bits) {
                unsigned back = 0;
                const double value = loadDouble(scalar, reinterpret_cast<const std::byte*>(&bits));
                storeNumber(scalar, value, reinterpret_cast<std::byte*>(&back));
                QVERIFY(std::isnan(value) || back == bits);
            }
        }
    }

    void structsArePackedAsACompilerDoes()
    {
        struct Sample {
            char c;
            double d[2];
            short s;
        };
        const Type type = statedType({"struct Sample { char c; double d[2]; short s; }"}, false);
        QVERIFY(rc::check([&](std::int8_t c, double d, short s) {
            const Value value{Value::Table{
                {"s", {concat(s)}}, {"c", {concat(int(c))}}, {"d", {Value::List{{"1"}, {numberText(d)}}}}}};
            const Bytes bytes = packValue(value, type, {}).bytes;
            Sample sample{};
            RC_ASSERT(bytes.size() == sizeof sample);
            std::memcpy(&sample, bytes.data(), sizeof sample);
            RC_ASSERT(std::tie(sample.c, sample.d[1], sample.s) == std::tuple(char(c), d, s));
        }));
        for (const auto& [text, scalar] : {std::pair("256", Scalar::UInt8),
                                           {"-1", Scalar::UInt64},
                                           {"1.5", Scalar::Int32},
                                           {"1e39", Scalar::Float}})
            KS_CONTAINS(errorOf([text = text, scalar = scalar] {
                            packValue({text}, scalarType(scalar), {});
                        }).message,
                        "does not fit");
    }

    void aSlowExpectationIsSampled()
    {
        std::vector<double> values(100'000);
        const Coverage coverage =
            fillBuffer({"sum(k, 0, 100000, i)"}, scalarType(Scalar::Double), values.size(),
                       reinterpret_cast<std::byte*>(values.data()), {.checkpoint = [] {}}, true);
        QVERIFY(coverage.elements.size() > 100 && coverage.elements.size() < 1000);
        QVERIFY(std::ranges::is_sorted(coverage.elements));
        QCOMPARE(values.back(), 99'999e5);
    }

    void tolerancesDecide()
    {
        const float next = std::nextafter(1.0F, 2.0F);
        QCOMPARE(verdictOf({next, 1e-7F, NAN}, {1, 0, NAN}).mismatches, 0U);
        QCOMPARE(verdictOf({next}, {1}, {.ulp = 0}).worstUlp, 1.0);
        QCOMPARE(verdictOf({next}, {1}, {.ulp = 0}).mismatches, 1U);
        QCOMPARE(verdictOf({0, 0}, {1e-20F, 1e-20F}).mismatches, 2U);
        const Verdict wrong = verdictOf({1, 2.5, NAN, INFINITY}, {1, 2, 3, 4}, {.absolute = 0.1});
        QCOMPARE(wrong.mismatches, 3U);
        QCOMPARE(wrong.first[0].index, 1U);
        QCOMPARE(wrong.first[0].actual, std::string("2.5"));
    }
};

QTEST_APPLESS_MAIN(EvaluationTest)
#include "tst_evaluation.moc"
