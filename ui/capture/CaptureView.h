// The table of a captured program's kernels, each with its part of the timeline.
#pragma once

class QTreeView;

namespace ks {

class CaptureModel;

QTreeView* newCaptureView(CaptureModel& model);

} // namespace ks
