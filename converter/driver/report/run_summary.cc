#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "converter/base/text.h"
#include "converter/driver/report/summary.h"

namespace qconv {

Summary Summarize(const RunSummary& run) {
  const RunModelOptions& options = run.options;
  Summary summary{absl::StrCat("Wrote ", options.outputs, ": ", Counted(run.samples, "sample"),
                               run.converted ? ", after converting the model in memory" : "")};
  summary.Add("Time", absl::StrFormat("%.3f ms a sample, %s", 1000 * run.SecondsPerSample(),
                                      options.repeat == 1 ? "preparing the weights included"
                                                          : absl::StrCat("the median of ",
                                                                         options.repeat, " runs")));
  if (options.mode == Mode::kInteger) {
    const ByTensor<OpNote>& fallbacks = run.float_fallbacks;
    summary.Add("In float", fallbacks.size() == 0
                                ? "nothing"
                                : absl::StrCat(TallyOps(fallbacks), "; first ",
                                               Quoted(fallbacks.begin()->first), ", as ",
                                               fallbacks.begin()->second.reason));
  }
  if (!run.imitated_target.empty()) {
    const ByTensor<OpNote>& departures = run.departures;
    summary.Add("Target",
                departures.size() == 0
                    ? absl::StrCat(run.imitated_target, " is not known to depart from ONNX here")
                    : absl::StrCat(run.imitated_target, " departs from ONNX in ",
                                   Counted(departures.size(), "op"), "; first ",
                                   Quoted(departures.begin()->first), ": ",
                                   departures.begin()->second.reason));
  }
  if (!run.layout_unknown.empty()) {
    summary.Add(
        "Layout",
        absl::StrCat(
            "the raw files of ", absl::StrJoin(run.layout_unknown, ", "), " were read ",
            options.samples.channel_last
                ? "channel-last"
                : "in the model's own order; if they are channel-last, give --channel-last"));
  }
  if (!run.ignored_arrays.empty()) {
    summary.Add("Ignored", absl::StrCat("arrays that are not inputs: ",
                                        absl::StrJoin(run.ignored_arrays, ", ")));
  }
  return summary;
}

}  // namespace qconv
