#include "ui/playground/PlayBar.h"

#include "ui/theme/Parts.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QToolButton>

namespace ks {

PlayBar::PlayBar(Workspace& workspace)
{
    Player& player = workspace.player;
    auto* play = new QAction(this);
    auto* step = new QAction(icon(Icon::Step), tr("Step One &Frame"), this);
    auto* reset = new QAction(icon(Icon::Rewind), tr("Reset A&nimation"), this);
    play->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_Return);
    m_commands = {play, step, reset};
    connect(play, &QAction::triggered, this, [&player] { player.setPlaying(!player.isPlaying()); });
    connect(step, &QAction::triggered, &player, &Player::step);
    connect(reset, &QAction::triggered, &player, &Player::reset);

    auto* speed = new QComboBox;
    speed->setAccessibleName(tr("Passes in each frame"));
    speed->setToolTip(speed->accessibleName());
    for (const int passes : {1, 2, 4, 16, 64})
        speed->addItem(tr("%1×").arg(passes), passes);
    connect(speed, &QComboBox::currentIndexChanged, this,
            [&player, speed] { player.setPassesPerFrame(speed->currentData().toULongLong()); });
    connect(&workspace.experiment, &CurrentExperiment::switched, speed,
            [speed] { speed->setCurrentIndex(0); });
    auto* state = new Label({}, Tone::Muted);
    state->setObjectName("playing");
    state->setElided(true);
    state->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QToolButton* button = newToolButton(play, true);
    button->setObjectName("play");
    QWidget* row = newRow({button, newToolButton(step, false), newToolButton(reset, false), speed, state}, 4);
    static_cast<QBoxLayout*>(row->layout())->setStretchFactor(state, 1);
    newColumn(this, {row, newRule()});
    putOnSurface(this);

    const auto refresh = [this, &workspace, &player, play, speed, state] {
        setHidden(!player.canPlay());
        for (QAction* action : m_commands)
            action->setEnabled(player.canPlay());
        if (const QString text = player.isPlaying() ? tr("&Pause") : tr("&Play"); text != play->text()) {
            play->setText(text);
            play->setIcon(icon(player.isPlaying() ? Icon::Pause : Icon::Run));
        }
        speed->setVisible(player.canPlay() && workspace.experiment.experiment()->loop);
        state->setTone(player.error() ? Tone::Bad : Tone::Muted);
        state->setText(player.error() ? sentence(player.error()->message)
                       : player.framesPerSecond() > 0
                           ? tr("%1 frames a second")
                                 .arg(player.framesPerSecond(), 0, 'f', player.framesPerSecond() < 10 ? 1 : 0)
                           : QString());
    };
    connect(&player, &Player::stateChanged, this, refresh);
    refresh();
}

} // namespace ks
