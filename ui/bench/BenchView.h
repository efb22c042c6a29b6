// The list of benchmarks, with each result as a bar beside the theoretical peak and other devices.
#pragma once

#include "ui/explorer/OutlineView.h"

namespace ks {

class BenchModel;

class BenchView : public OutlineView {
    Q_OBJECT

public:
    explicit BenchView(BenchModel& model);
};

} // namespace ks
