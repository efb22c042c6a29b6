// The code that the compiler made, linked to the source both ways, or as a diff against an earlier run.
#pragma once

#include "model/results/Listings.h"
#include "ui/results/Pane.h"

namespace ks {

class CodeView;

class CodePane : public Pane {
    Q_OBJECT
public:
    explicit CodePane(Workspace& workspace);

    /// Marks the code that came from that line.
    void link(const Place& place);

signals:
    void sourceChosen(const ks::Place& place);

private:
    QWidget* createContent() override;
    QString advice() const override;
    void refresh() override;
    const Listing* listing() const;
    void showHeat();

    QComboBox* m_listing = nullptr;
    QComboBox* m_against = nullptr;
    Label* m_note = nullptr;
    CodeView* m_code = nullptr;
    Listings m_listings;
};

} // namespace ks
