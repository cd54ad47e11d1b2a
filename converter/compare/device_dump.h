#ifndef QCONV_COMPARE_DEVICE_DUMP_H_
#define QCONV_COMPARE_DEVICE_DUMP_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "converter/compare/subject.h"
#include "converter/formats/sdk/dump_folder.h"

namespace qconv {

// The raw files of snpe-net-run or qnn-net-run, matched to the tensors of a model.
class DeviceDump : public Subject {
 public:
  // What was made of the files.
  struct Summary {
    std::map<std::string, std::string> files;  // by tensor
    std::vector<std::string>
        unmatched;  // that name no tensor, as those which the converter invents
    std::map<std::string, std::string> misfits;  // by file: why its size cannot be its tensor's
    std::set<std::string> channel_last;          // tensors
    std::set<std::string> native;                // tensors that were read as codes
    bool before_rounding = false;
  };

  // `source` is the model as read, whose Q/DQ nodes have names that `graph` lacks.
  static absl::StatusOr<DeviceDump> Open(std::vector<DumpedRun> runs, const Graph& source,
                                         const Graph& graph, const OpRegistry& ops);

  absl::Status Select(size_t sample, const Trial& trial) override;
  absl::StatusOr<std::optional<Reading>> Read(const Value& value, const Tensor& expected) override;
  bool shows_grids() const override { return !summary_.before_rounding; }

  const Summary& summary() const { return summary_; }

 private:
  void MatchFiles(const Graph& source, const Graph& graph);
  absl::Status DetectRounding(const Graph& graph, const OpRegistry& ops);

  std::vector<DumpedRun> runs_;
  size_t run_ = 0;
  std::map<std::string, Encoding>
      port_grids_;  // of integer inputs and outputs, which may be dumped as real numbers
  Summary summary_;
};

}  // namespace qconv

#endif  // QCONV_COMPARE_DEVICE_DUMP_H_
