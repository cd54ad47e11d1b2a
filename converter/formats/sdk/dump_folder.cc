#include "converter/formats/sdk/dump_folder.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "converter/base/status.h"

namespace qconv {
namespace {

namespace fs = std::filesystem;

// SNPE makes a folder of each slash in a tensor's name.
DumpedRun ListRun(const fs::path& folder, int64_t sample) {
  DumpedRun run{sample};
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file() || entry.path().extension() != ".raw") continue;
    run.files[entry.path().lexically_relative(folder).replace_extension()] = entry.path();
  }
  return run;
}

std::optional<int64_t> SampleOf(const fs::path& folder) {
  const std::string name = folder.filename();
  std::string_view rest = name;
  int64_t sample = -1;
  const bool parsed = absl::ConsumePrefix(&rest, "Result_") && absl::SimpleAtoi(rest, &sample);
  return parsed && sample >= 0 ? std::optional(sample) : std::nullopt;
}

}  // namespace

absl::StatusOr<std::vector<DumpedRun>> ListDump(const std::string& folder) {
  std::vector<DumpedRun> runs;
  try {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      const std::optional<int64_t> sample = SampleOf(entry.path());
      if (sample && entry.is_directory()) runs.push_back(ListRun(entry.path(), *sample));
    }
    if (runs.empty()) runs.push_back(ListRun(folder, SampleOf(fs::canonical(folder)).value_or(0)));
  } catch (const fs::filesystem_error& error) {
    return BadInput(folder, ": cannot read the folder: ", error.code().message());
  }
  std::ranges::sort(runs, {}, &DumpedRun::sample);
  for (const DumpedRun& run : runs) {
    if (!run.files.empty()) continue;
    return BadInput(folder, ": there is no .raw file for sample ", run.sample,
                    "; give the output folder of snpe-net-run or qnn-net-run");
  }
  return runs;
}

}  // namespace qconv
