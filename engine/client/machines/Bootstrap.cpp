#include "engine/client/machines/Bootstrap.h"

#include "engine/client/files/Installation.h"
#include "engine/common/base/Text.h"
#include "engine/common/protocol/Greeting.h"

#include <algorithm>
#include <cstdlib>
#include <span>

namespace ks {
namespace {

constexpr std::string_view scriptOpening = R"sh({
say() { printf '\001kernelscope: %s\n' "$*"; }
quit() { say "$@"; exit 1; }
[ -t 0 ] && quit terminal
)sh";

constexpr std::string_view relayBody = R"sh(
pipe=$(mktemp -d) && mkfifo "$pipe/in" || quit error "no temporary file can be made"
exec 3<&0
{
    cat <&3 >"$pipe/in"
    for tenth in 1 2 3 4 5 6 7 8 9 10; do kill -0 $$ || exit; sleep 0.1; done
    kill $$
} >/dev/null 2>&1 &
exec <"$pipe/in" 3<&-
rm -r "$pipe"
say relay
)sh";

// Of several tasks in a Slurm step, only the first runs the worker. A worker is stored under its hash, and
// linked into place, so that machines which share a home never replace a file that another is running. A
// failed copy is removed before the failure is told, since the app may then end the launcher at once.
constexpr std::string_view workerBody = R"sh(
[ "${SLURM_PROCID:-0}" = 0 ] || [ "$SLURM_JOB_ID.$SLURM_STEP_ID" = "$step" ] || exit 0
matches() { [ -f "$1" ] && [ "$("$1" --build 2>/dev/null </dev/null)" = "$build" ]; }
start() { matches "$1" && say start && exec "$1"; }
intact() { [ -f "$1" ] && set -- "$2" $(sha256sum <"$1") && [ "$1" = "$2" ]; }
start "$installed"
start "$(command -v kernelscope-worker)"

cache=${XDG_CACHE_HOME:-$HOME/.cache}/kernelscope/workers
folder=$cache/$build-$(uname -m)
for file in "$folder"/*; do
    intact "$file" "${file##*/}" && { touch "$folder" 2>/dev/null; start "$file"; }
done

say need "$(uname -s)" "$(uname -m)"
read -r size sum || exit
command -v sha256sum >/dev/null || quit error "it has no sha256sum to verify the worker with"
part= scratch=
trap 'rm -rf "$part" "$scratch"' EXIT
trap exit HUP INT PIPE TERM
quit() { rm -rf "$part" "$scratch"; say "$@"; exit 1; }
if ! { mkdir -p "$folder" && part=$(mktemp "$folder/.part.XXXXXX") && chmod 700 "$part" && [ -x "$part" ]; } 2>/dev/null
then
    rm -f "$part"
    scratch=$(mktemp -d) || quit error "neither $cache nor a temporary folder can be written"
    part=$scratch/part
fi
head -c "$size" >"$part" || quit error "the worker cannot be written to $part"
intact "$part" "$sum" || quit error "the worker arrived damaged"
chmod 700 "$part"
matches "$part" || quit unfit $("$part" --build 2>&1 </dev/null | head -n 1)
if [ -n "$scratch" ]; then
    say start
    "$part"
    exit
fi
file=$folder/$sum
ln "$part" "$file" 2>/dev/null || intact "$file" "$sum" || mv -f "$part" "$file"
rm -f "$part"
find "$cache" -mindepth 1 -maxdepth 1 -mtime +90 -exec rm -rf {} + 2>/dev/null
start "$file"
quit error "$file does not start"
}
)sh";

std::string variableText(const char* name)
{
    const char* value = std::getenv(name);
    return value ? value : "";
}

bool isProgram(std::string_view word, std::string_view name)
{
    return word.substr(word.rfind('/') + 1) == name;
}

/// Where srun begins, if it is the launcher or ssh's command; otherwise past the end.
std::size_t startOfSrun(const std::vector<std::string>& words)
{
    for (std::size_t k = 0; k < words.size(); ++k) {
        const bool isCommand = k == 0 || (k >= 2 && isProgram(words[0], "ssh"));
        if (isCommand && isProgram(words[k].substr(0, words[k].find(' ')), "srun"))
            return k;
    }
    return words.size();
}

} // namespace

Bootstrap bootstrapFor(const std::string& launcher)
{
    Bootstrap bootstrap{splitWords(launcher)};
    std::vector<std::string>& words = bootstrap.command;
    if (const std::size_t first = startOfSrun(words); first < words.size()) {
        // What follows ssh's host is a shell's text already.
        if (first == 0)
            std::ranges::transform(words, words.begin(), shellWord);
        bootstrap.relay =
            concat(scriptOpening, relayBody, "exec ", join(std::span(words).subspan(first), " "), " sh\n}\n");
        words.resize(first);
    }
    words.emplace_back("sh");

    const std::string installed = variableText("KERNELSCOPE_REMOTE_WORKER");
    bootstrap.script =
        concat(scriptOpening, "build=", protocolBuild(),
               " installed=", shellWord(installed.empty() ? workerPath() : installed),
               " step=", shellWord(concat(variableText("SLURM_JOB_ID"), '.', variableText("SLURM_STEP_ID"))),
               workerBody);
    return bootstrap;
}

std::string shellWord(const std::string& text)
{
    const bool plain = !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
        return std::isalnum(c) || contains("_./:=,+-@", std::string(1, static_cast<char>(c)));
    });
    return plain ? text : concat('\'', replaced(text, "'", R"('\'')"), '\'');
}

} // namespace ks
