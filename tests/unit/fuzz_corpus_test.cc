// Every reader takes the fuzzer's seeds, and refuses what the fuzzer once crashed it with.

#include <filesystem>
#include <string>

#include "converter/base/mapped_file.h"
#include "tests/fuzz/readers.h"
#include "tests/support/matchers.h"

namespace qconv {
namespace {

namespace fs = std::filesystem;

// Each file lies in a folder that is named after its reader.
template <typename Check>
void ForEachResult(const fs::path& root, Check check) {
  int count = 0;
  for (const fs::directory_entry& item : fs::recursive_directory_iterator(root)) {
    if (item.is_directory()) continue;
    SCOPED_TRACE(item.path());
    const Reader read = Readers().at(item.path().parent_path().filename());
    check(read(MappedFile::Open(item.path()).value()->bytes()));
    ++count;
  }
  EXPECT_GT(count, 0);
}

TEST(FuzzCorpus, SeedsAreRead) {
  ForEachResult("tests/fuzz/seeds",
                [](const absl::Status& status) { EXPECT_THAT(status, IsOk()); });
}

TEST(FuzzCorpus, FindingsAreRefusedAsTheFilesFault) {
  ForEachResult("tests/fuzz/found", [](const absl::Status& status) {
    EXPECT_FALSE(status.ok() || absl::IsInternal(status)) << status;
  });
}

}  // namespace
}  // namespace qconv
