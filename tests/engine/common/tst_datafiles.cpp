// Text encodings, data files, and the views of a buffer, with no device.
#include "engine/client/files/ImageFile.h"
#include "engine/client/files/TextFormat.h"
#include "engine/common/base/Text.h"
#include "engine/common/buffers/BufferPicture.h"
#include "engine/common/formats/DataFile.h"
#include "engine/common/formats/NpyHeader.h"
#include "tests/support/Sandbox.h"

#include <cmath>
#include <random>

using namespace ks;
using namespace ks::test;
using namespace std::string_literals;

namespace {

const Type real = scalarType(Scalar::Float);
const Type integer = scalarType(Scalar::Int32);

Type particle()
{
    Type type{Type::Form::Struct, "Particle", 48};
    type.fields = {{"id", 0, scalarType(Scalar::Int16)},
                   {"pos", 16, vectorType(Scalar::Float, 3, true)},
                   {"taps", 32, arrayType(scalarType(Scalar::Double), 2)}};
    return type;
}

/// "2x2: 1 2 3 4", or the error.
std::string read(const std::string& content, const std::string& name, const Type& type)
{
    try {
        const DataArray array = decodeData(asBytes(content), name, type);
        std::string text = join(array.shape, "x") + ':';
        for (std::uint64_t k = 0; k < array.count; ++k) {
            for (const Column& column : columnsOf(type))
                text += ' ' + scalarText(column.scalar, &array.bytes[k * type.size + column.offset]);
        }
        return text;
    } catch (const Failure& failure) {
        return failure.what();
    }
}

template <class T>
std::string bytesOf(const std::vector<T>& values)
{
    return std::string(asText(std::as_bytes(std::span(values))));
}

} // namespace

class DataFiles : public QObject {
    Q_OBJECT
private slots:
    void textKeepsItsFormat()
    {
        using Encoding = TextFormat::Encoding;
        for (const Encoding encoding :
             {Encoding::Utf8, Encoding::Utf16Little, Encoding::Utf16Big, Encoding::Latin1}) {
            for (const auto lineEnd :
                 {TextFormat::LineEnd::Lf, TextFormat::LineEnd::CrLf, TextFormat::LineEnd::Cr}) {
                for (const bool mark : {encoding != Encoding::Utf8 && encoding != Encoding::Latin1,
                                        encoding != Encoding::Latin1}) {
                    const TextFormat format{encoding, mark, lineEnd};
                    const std::string text =
                        "// Größe in µm\nint x;\n"s + (encoding == Encoding::Latin1 ? "" : "// 😀\n");
                    const DecodedText decoded = decodeText(encodeText(text, format));
                    QCOMPARE(decoded.text, text);
                    QVERIFY(decoded.format == format);
                }
            }
        }
        QCOMPARE(encodeText("é\n", {Encoding::Utf16Little, true, TextFormat::LineEnd::CrLf}),
                 "\xff\xfe\xe9\0\r\0\n\0"s);
        QCOMPARE(encodeText("λ", {Encoding::Latin1}), "λ"s);
    }

    void everyFormatRoundTrips()
    {
        std::mt19937 random(1);
        std::vector<Type> types = {particle(), vectorType(Scalar::UInt8, 3, true),
                                   vectorType(Scalar::Float, 2, false)};
        for (int scalar = 0; scalar <= static_cast<int>(Scalar::E5m2); ++scalar)
            types.push_back(scalarType(static_cast<Scalar>(scalar)));
        for (int round = 0; round < 320; ++round) {
            const Type& type = types[random() % types.size()];
            const std::vector<std::uint64_t> shape = {1 + random() % 4, 1 + random() % 4};
            const std::uint64_t count = shape[0] * shape[1];
            Bytes bytes(count * type.size);
            for (std::uint64_t k = 0; k < count; ++k) {
                for (const Column& column : columnsOf(type)) {
                    const auto bits = static_cast<std::int64_t>(random() << 32 | random());
                    storeNumber(column.scalar,
                                isFloatingPoint(column.scalar)
                                    ? Number(static_cast<double>(bits % 9999) / (round % 2 ? 7 : 1))
                                    : Number(bits),
                                &bytes[k * type.size + column.offset]);
                }
            }
            for (const std::string& name : std::vector<std::string>{"a.npy", "a.CSV", "a.tsv", "a.bin"}) {
                const Bytes file = encodeData({&type, bytes.data(), count}, shape, name);
                const DataArray back = decodeData(file, name, type);
                QVERIFY2(back.bytes == bytes, concat(name, ' ', type.name).c_str());
                QVERIFY(name != "a.npy" || back.shape == shape);
                Bytes inParts = encodeData({&type, bytes.data(), 1}, shape, name);
                std::ranges::copy(encodeData({&type, bytes.data() + type.size, count - 1}, shape, name, 1),
                                  std::back_inserter(inParts));
                QVERIFY(inParts == file);
            }
        }
    }

    void fp8RoundsToEvenAndSaturates()
    {
        const auto bits = [](Scalar scalar, double value) {
            std::byte stored{};
            storeNumber(scalar, value, &stored);
            return std::to_integer<int>(stored);
        };
        for (const auto& [value, e4m3, e5m2] :
             std::vector<std::tuple<double, int, int>>{{0.5, 0x30, 0x38},
                                                       {-1.5, 0xbc, 0xbe},
                                                       {1.0625, 0x38, 0x3c},
                                                       {1.1875, 0x3a, 0x3d},
                                                       {0x1p-9, 0x01, 0x18},
                                                       {0x1p-16, 0, 0x01},
                                                       {448, 0x7e, 0x5f},
                                                       {480, 0x7e, 0x60},
                                                       {1e9, 0x7e, 0x7b},
                                                       {-HUGE_VAL, 0xfe, 0xfb},
                                                       {std::nan(""), 0x7f, 0x7f}}) {
            QCOMPARE(bits(Scalar::E4m3, value), e4m3);
            QCOMPARE(bits(Scalar::E5m2, value), e5m2);
        }
        QCOMPARE(read("\x7e\x7f\x78\x01", "a.bin", scalarType(Scalar::E4m3)), "4: 448 nan 256 0.001953125"s);
        QCOMPARE(read("\x7b\x7c\x7d", "a.bin", scalarType(Scalar::E5m2)), "3: 57344 inf nan"s);
        KS_CONTAINS(read("1\n500\n", "a.csv", scalarType(Scalar::E4m3)), "'500', which does not fit 'e4m3'");
    }

    void npyAsNumPyWritesIt()
    {
        const std::string six = bytesOf<double>({1, 2, 3, 4, 5, 6.5});
        QCOMPARE(read(npyHeaderText("'<f8'", "(2, 3)") + six, "a.npy", real), "2x3: 1 2 3 4 5 6.5"s);
        QCOMPARE(read(replaced(npyHeaderText("'<f8'", "(2, 3)"), "False", "True ") + six, "a.npy", real),
                 "2x3: 1 3 5 2 4 6.5"s);
        QCOMPARE(read(npyHeaderText("'<f8'", "(2, 3)") + six, "a.npy", vectorType(Scalar::Float, 3, true)),
                 "2: 1 2 3 4 5 6.5"s);
        QCOMPARE(read(npyHeaderText("'<c16'", "(3,)") + six, "a.npy", vectorType(Scalar::Float, 2, true)),
                 "3: 1 2 3 4 5 6.5"s);
        QCOMPARE(read(npyHeaderText("'>i2'", "(2,)") + "\x01\x02\xff\xfe", "a.npy", integer), "2: 258 -2"s);
        const std::string records =
            npyHeaderText("[('taps', '<f8', (2,)), ('', '|V8'), ('pos', '<f8', (3,)), ('ID', '|u1')]",
                          "(1,)") +
            six + "\x07";
        QCOMPARE(read(records, "a.npy", particle()), "1: 7 4 5 6.5 1 2"s);

        KS_CONTAINS(read(replaced(records, "pos", "vel"), "a.npy", particle()), "no field 'pos'");
        KS_CONTAINS(read(records, "a.npy", real), "records (taps, pos, ID)");
        KS_CONTAINS(read(npyHeaderText("'<f8'", "(6,)") + six, "a.npy", integer),
                    "a.npy: its dtype float64 does not fit 'int'");
        KS_CONTAINS(read(npyHeaderText("'<f8'", "(2, 3)") + six, "a.npy", vectorType(Scalar::Float, 2, true)),
                    "shape (2, 3)");
        KS_CONTAINS(read(npyHeaderText("'<f8'", "(7,)") + six, "a.npy", real), "cut short");
        KS_CONTAINS(read(npyHeaderText("'|O'", "(1,)"), "a.npy", real), "dtype '|O'");
        KS_CONTAINS(read(npyHeaderText("'<f4'", "(99999999999, 99999999999)"), "a.npy", real), "damaged");
        KS_CONTAINS(read("12345", "a.bin", real), "5 bytes");
    }

    void csvAsPeopleSaveIt_data()
    {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QByteArray>("expected");
        const QByteArray clean = "2x2: 1.5 -2 1234.5 4";
        QTest::newRow("plain") << QByteArray("1.5,-2\n1234.5,4") << clean;
        QTest::newRow("windows") << QByteArray("\xef\xbb\xbf"
                                               "a,b\r\n1.5,-2,\r\n\r\n1234.5,4,\r\n,,\r\n")
                                 << clean;
        QTest::newRow("german") << QByteArray("Messung 3;;\n\nA;B\n1,5;−2\n1.234,5;4\n") << clean;
        QTest::newRow("french") << QByteArray("sep=;\n1,5;-2\n1 234,5;4\n") << clean;
        QTest::newRow("quoted") << QByteArray("\"1.5\",\"-2\"\n\"1,234.5\",\"4\"\n") << clean;
        QTest::newRow("savetxt") << QByteArray("# made today\n1.5e0   -2\n 1.2345e3 +4\n") << clean;
        QTest::newRow("pandas") << QByteArray(",0,1\n0,1.5,-2\n1,1234.5,4\n") << clean;
        QTest::newRow("offset") << QByteArray("\t\t\n\t1.5\t-2\n\t1234.5\t4\n") << clean;
        QTest::newRow("one column") << QByteArray("x\n1,5\n2,25\n") << QByteArray("2: 1.5 2.25");
        QTest::newRow("ambiguous") << QByteArray("1,5\n2,25\n")
                                   << QByteArray("a.csv:1: '1,5' could be one number");
        QTest::newRow("thousands") << QByteArray("\"1,234\"\n\"5\"\n")
                                   << QByteArray("a.csv:1: the comma in '1,234'");
        QTest::newRow("ragged") << QByteArray("1,2,3\n4,5\n") << QByteArray("a.csv:2: this row has 2 values");
        QTest::newRow("gap") << QByteArray("1,,3\n") << QByteArray("a.csv:1: column 2 is empty");
        QTest::newRow("after an index")
            << QByteArray(",a,b\n0,1,x\n") << QByteArray("a.csv:2: column 3 holds 'x'");
        QTest::newRow("missing") << QByteArray("N/A\n2\n") << QByteArray("a.csv:1: column 1 holds 'N/A'");
        QTest::newRow("flawed first row")
            << QByteArray("a,b\nca. 1,2\n3,4\n") << QByteArray("a.csv:2: column 1 holds 'ca. 1'");
        QTest::newRow("error cell") << QByteArray("#DIV/0!\n2\n")
                                    << QByteArray("a.csv:1: column 1 holds '#DIV/0!'");
        QTest::newRow("total") << QByteArray("1\n2\nTotal\n")
                               << QByteArray("a.csv:3: column 1 holds 'Total'");
    }

    void csvAsPeopleSaveIt()
    {
        QFETCH(QByteArray, text);
        QFETCH(QByteArray, expected);
        KS_CONTAINS(read(decodeText(text.toStdString()).text, "a.csv", real), expected.toStdString());
    }

    void csvRowThatMayBeAHeadingIsDataAndDoubted()
    {
        const auto decoded = [](const std::string& text) { return decodeData(asBytes(text), "a.csv", real); };
        QCOMPARE(decoded("0,1\n0.1,1.105\n").count, 4U);
        KS_CONTAINS(decoded("0,1\n0.1,1.105\n").doubt, "a.csv:1: this row was read as data");
        KS_CONTAINS(decoded("2024\n\n1.5\n2.5\n").doubt, "a.csv:1: ");
        QCOMPARE(decoded("x,y\n0,1\n0.1,1.105\n").doubt, ""s);
        QCOMPARE(decoded("2\n1.5\n").doubt, ""s);
    }

    void csvColumnsGoByName()
    {
        QCOMPARE(read("Y,note,X\n1,up,2\n", "a.csv", vectorType(Scalar::Int32, 2, false)), "1: 2 1"s);
        KS_CONTAINS(read("id,pos.x\n1,2\n", "a.csv", particle()), "no column is named");
        KS_CONTAINS(read("1\n2.5\n", "a.csv", integer),
                    "a.csv:2: column 1 holds '2.5', which does not fit 'int'");
    }

    void picturesBecomeElements()
    {
        const Sandbox sandbox;
        writePicture({2, 1, 4, toBytes("\xff\0\0\xff\x33\x33\x33\xff"s)}, sandbox.path("é a.png"));
        const Picture picture = readPicture(sandbox.path("é a.png"));
        const auto as = [&](const Type& type) {
            return read(std::string(asText(pictureAsNpy(picture, type))), "a.png", type);
        };
        QCOMPARE(as(vectorType(Scalar::Float, 4, true)), "1x2: 1 0 0 1 0.2 0.2 0.2 1"s);
        QCOMPARE(as(scalarType(Scalar::UInt8)), "1x2: 76 51"s);
        KS_CONTAINS(errorOf([&] { readPicture(sandbox.write("b.png", "text")); }).message,
                    "cannot read the picture");
    }

    void viewsOfABuffer()
    {
        const std::string after = bytesOf<float>({0, 1, NAN, 3, 4, 7});
        const std::string expected = bytesOf<float>({0, 0, 2, 0, 0, 5});
        const BufferContents buffer{
            real, 6, {2, 3}, asBytes(expected), asBytes(after), asBytes("\x24"), asBytes(expected)};
        const BufferSummary summary = summaryOf(buffer, {.buckets = 2});
        QCOMPARE(concat(summary.minimum, ' ', summary.maximum, ' ', summary.mean, ' ', summary.nans),
                 "0 7 3 1"s);
        QCOMPARE(join(summary.lows, " ") + ' ' + join(summary.highs, " "), "0 3 1 7"s);
        QCOMPARE(summary.histogram.back(), 1U);
        QCOMPARE(summaryOf(buffer, {Moment::Before}).maximum, 5);
        QVERIFY(sliceOf(buffer, Moment::After, 4, 100).mismatched == toBytes("\0\1"s));
        QCOMPARE(nextMismatch(buffer, {}, false).value(), 2U);
        QCOMPARE(nextMismatch(buffer, 5, false).value(), 2U);
        QCOMPARE(nextMismatch(buffer, 2, true).value(), 5U);

        const BufferPicture grey = pictureOf(buffer, {Moment::After, PictureQuery::Style::Colour});
        QCOMPARE(concat(grey.width, 'x', grey.height), "3x2"s);
        QCOMPARE(std::string(asText(grey.pixels).substr(4, 8)), "\1\1\1\xff\xff\0\xff\xff"s);
        const BufferPicture errors = pictureOf(buffer, {.style = PictureQuery::Style::Errors, .maxSide = 2});
        QCOMPARE(concat(errors.width, 'x', errors.height, ' ', errors.high), "2x1 2"s);
        QVERIFY(asText(errors.pixels).substr(0, 4) != asText(errors.pixels).substr(4, 4));
    }
};

QTEST_GUILESS_MAIN(DataFiles)
#include "tst_datafiles.moc"
