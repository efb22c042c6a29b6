#include "ui/editor/Lexers.h"

#include "ui/theme/Theme.h"

#include <QRegularExpression>
#include <Qsci/qsciabstractapis.h>
#include <Qsci/qscilexercpp.h>
#include <Qsci/qscilexercustom.h>
#include <Qsci/qsciscintilla.h>

namespace ks {
namespace {

using Style = QsciLexerCPP;

QByteArray keywordsOf(Language language)
{
    return QByteArray("break case const continue default do else enum extern false for goto if inline return "
                      "sizeof static struct switch true typedef union volatile while ") +
           (language == Language::Cuda
                ? "__constant__ __device__ __forceinline__ __global__ __grid_constant__ __host__ "
                  "__launch_bounds__ __restrict__ __shared__ alignas asm auto class "
                  "const_cast constexpr decltype namespace nullptr operator private public reinterpret_cast "
                  "static_assert static_cast template this typename using"
                : "__attribute__ __constant __global __kernel __local __private __read_only __write_only "
                  "constant global kernel local private read_only "
                  "read_write reqd_work_group_size restrict write_only");
}

QByteArray typesOf(Language language)
{
    QByteArray types =
        "bool ptrdiff_t signed size_t unsigned void int32_t int64_t uint8_t uint32_t uint64_t ";
    types += language == Language::Cuda ? "__half __half2 __nv_bfloat16 cudaTextureObject_t dim3"
                                        : "event_t image1d_t image2d_t image3d_t sampler_t";
    for (const char* scalar :
         {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"}) {
        for (const char* lanes : {"", "2", "3", "4", "8", "16"})
            types += QByteArray(" ") + scalar + lanes;
    }
    return types;
}

QByteArray builtinsOf(Language language)
{
    QByteArray names = "abs max min printf ";
    for (const QByteArray& function :
         QByteArray("acos asin atan atan2 cbrt ceil copysign cos cosh erf exp exp2 fabs floor fma fmax fmin "
                    "fmod hypot log log10 log2 pow round rsqrt sin sincos sinh sqrt tan tanh trunc")
             .split(' '))
        names += function + ' ' + (language == Language::Cuda ? function + "f " : "");
    if (language == Language::Cuda)
        return names +
               "__all_sync __any_sync __ballot_sync __clz __cosf __expf __fdividef __ffs __float2half "
               "__half2float __ldg __logf __popc __shfl_down_sync __shfl_sync __shfl_up_sync "
               "__shfl_xor_sync __sinf __syncthreads __syncwarp __threadfence atomicAdd atomicAnd atomicCAS "
               "atomicExch atomicInc atomicMax atomicMin atomicOr atomicSub blockDim blockIdx "
               "clock64 gridDim make_float2 make_float3 make_float4 make_int2 make_uchar4 tex1D tex2D tex3D "
               "threadIdx warpSize";
    return names +
           "CLK_ADDRESS_CLAMP_TO_EDGE CLK_FILTER_LINEAR CLK_FILTER_NEAREST CLK_GLOBAL_MEM_FENCE "
           "CLK_LOCAL_MEM_FENCE CLK_NORMALIZED_COORDS_FALSE FLT_MAX INFINITY M_PI_F all any as_float as_int "
           "as_uint async_work_group_copy atomic_add atomic_cmpxchg atomic_dec atomic_inc atomic_max "
           "atomic_min atomic_or atomic_sub atomic_xchg barrier clamp clz convert_float convert_float4 "
           "convert_int convert_uchar4 convert_uchar4_sat cross distance dot get_global_id get_global_offset "
           "get_global_size get_group_id get_image_height get_image_width get_local_id "
           "get_local_size get_num_groups get_sub_group_id get_work_dim isinf isnan length mad mad24 "
           "mem_fence mix native_cos native_exp native_log native_sin native_sqrt normalize popcount "
           "read_imagef read_imagei read_imageui select smoothstep step sub_group_reduce_add vload4 "
           "vload_half vstore4 vstore_half wait_group_events work_group_reduce_add write_imagef "
           "write_imageui";
}

class Completions : public QsciAbstractAPIs {
public:
    Completions(QsciLexer* lexer, QStringList words) : QsciAbstractAPIs(lexer), m_words(std::move(words)) {}

    void updateAutoCompletionList(const QStringList& context, QStringList& list) override
    {
        for (const QString& word : m_words) {
            if (context.size() == 1 && word.startsWith(context.last()) && !list.contains(word))
                list << word;
        }
    }

    QStringList callTips(const QStringList&, int, QsciScintilla::CallTipsStyle, QList<int>&) override
    {
        return {};
    }

private:
    QStringList m_words;
};

class KernelLexer : public QsciLexerCPP {
public:
    KernelLexer(Language language, QObject* parent)
        : QsciLexerCPP(parent), m_sets{keywordsOf(language), typesOf(language), {}, builtinsOf(language)}
    {
        new Completions(this, QString::fromLatin1(m_sets.join(' ')).split(' ', Qt::SkipEmptyParts));
    }

    const char* keywords(int set) const override
    {
        return set >= 1 && set <= m_sets.size() ? m_sets[set - 1].constData() : nullptr;
    }

private:
    QByteArrayList m_sets;
};

/// Each group of the pattern marks what gets one style.
class PatternLexer : public QsciLexerCustom {
public:
    PatternLexer(const QString& pattern, QList<int> styles, QObject* parent)
        : QsciLexerCustom(parent),
          m_pattern(pattern, QRegularExpression::MultilineOption),
          m_styles(std::move(styles))
    {
    }

    const char* language() const override { return "Pattern"; }
    QString description(int style) const override { return style < 20 ? QString::number(style) : QString(); }

    void styleText(int start, int end) override
    {
        const QString text =
            QString::fromLatin1(editor()->bytes(start, end).left(end - start)); // a character for each byte
        startStyling(start);
        qsizetype done = 0;
        for (auto matches = m_pattern.globalMatch(text); matches.hasNext();) {
            const QRegularExpressionMatch match = matches.next();
            setStyling(static_cast<int>(match.capturedStart() - done), Style::Default);
            setStyling(static_cast<int>(match.capturedLength()),
                       m_styles.value(match.lastCapturedIndex() - 1));
            done = match.capturedEnd();
        }
        setStyling(static_cast<int>(text.size() - done), Style::Default);
    }

private:
    QRegularExpression m_pattern;
    QList<int> m_styles;
};

} // namespace

QsciLexer* newLexer(Language language, QObject* parent)
{
    if (language == Language::OpenCl || language == Language::Cuda)
        return new KernelLexer(language, parent);
    if (language == Language::Toml)
        return new PatternLexer(
            R"((#.*)|("(?:[^"\\\n]|\\.)*+"?|'[^'\n]*'?)|(^ *\[+[a-z][\w.]*\]+)|([\w.-]++(?= *=))|(\b(?:true|false|\d[\w.]*)))",
            {Style::Comment, Style::DoubleQuotedString, Style::Keyword, Style::GlobalClass, Style::Number},
            parent);
    if (language == Language::Assembly)
        return new PatternLexer(
            R"((//.*|/\*.*?\*/|^[ \t]*[;#].*)|(^[\w$.]++:)|(%[\w.]+|\bU?[RP]\d+\b)|(\b\d\w*)|((?<=^\t|^  |\*/ |   |= )[A-Za-z][\w.]*))",
            {Style::Comment, Style::PreProcessor, Style::KeywordSet2, Style::Number, Style::GlobalClass},
            parent);
    return new PatternLexer("(^@.*|^\xe2\x8b\xaf)", {Style::Comment}, parent);
}

void styleLexer(QsciLexer& lexer, const QFont& font)
{
    const Colours& colours = theme().colours();
    lexer.setDefaultFont(font);
    lexer.setDefaultPaper(colours.surface);
    lexer.setDefaultColor(colours.text);
    lexer.setFont(font);
    lexer.setPaper(colours.surface);
    lexer.setColor(colours.text);
    const auto paint = [&](const QColor& colour, std::initializer_list<int> styles) {
        for (const int style : styles) {
            lexer.setColor(colour, style);
            lexer.setColor(colour, style + Style::InactiveDefault); // macros come from the experiment too
        }
    };
    paint(colours.comment,
          {Style::Comment, Style::CommentLine, Style::CommentDoc, Style::CommentLineDoc,
           Style::CommentDocKeyword, Style::CommentDocKeywordError, Style::PreProcessorComment});
    paint(colours.string,
          {Style::DoubleQuotedString, Style::SingleQuotedString, Style::UnclosedString, Style::RawString});
    paint(colours.number, {Style::Number});
    paint(colours.keyword, {Style::Keyword});
    paint(colours.type, {Style::KeywordSet2});
    paint(colours.builtin, {Style::GlobalClass});
    paint(colours.directive, {Style::PreProcessor});
}

} // namespace ks
