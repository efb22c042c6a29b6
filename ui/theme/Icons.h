// The window's one set of icons. They take the theme's colours whenever they are painted.
#pragma once

#include <QIcon>

namespace ks {

enum class Icon {
    Logo,
    Run,
    Stop,
    Pause,
    Step,
    Rewind,
    Maximise,
    Folder,
    File,
    Live,
    Tune,
    Check,
    Benchmark,
    Compare,
    Refresh,
    New,
    Open,
    Save,
    Export,
    Copy,
    Search,
    Settings,
    Terminal,
    Machine,
    Platform,
    Gpu,
    Cpu,
    Doctor,
    Code,
    Picture,
    Table,
    Chart,
    Histogram,
    Star,
    Restore,
    Fit,
    Success,
    Warning,
    Error,
    Info,
    Pending,
    Add,
    Close,
    Tick,
    Up,
    Down,
    Left,
    Right,
    More,
    Profile,
    Trace,
    StepOver,
    StepInto,
    StepOut,
    StepOverBack,
    StepIntoBack,
    StepOutBack,
    RunToLine,
};

enum class Tone { Text, Muted, Accent, OnAccent, Good, Warning, Bad };

QIcon icon(Icon name, Tone tone = Tone::Text);
QColor colourOf(Tone tone);

} // namespace ks
