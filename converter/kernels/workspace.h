#ifndef QCONV_KERNELS_WORKSPACE_H_
#define QCONV_KERNELS_WORKSPACE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "converter/base/thread_pool.h"
#include "converter/tensor/buffer.h"

namespace qconv {

// What the fast kernels work with: threads, and memory that is used again as soon as it is let go.
class Workspace {
 public:
  explicit Workspace(ThreadPool& pool) : pool_(pool) {}

  ThreadPool& pool() { return pool_; }

  // Its contents are arbitrary.
  Buffer Take(size_t bytes);

  // Calls visit(begin, end) for parts of `count` items of `elements` each, on all threads. Parts of
  // single elements start on a cache line.
  void ForEachPart(int64_t count, int64_t elements,
                   absl::FunctionRef<void(int64_t, int64_t)> visit);

  // How often the kernels have had to multiply and add in one lane of a vector.
  int64_t lane_steps = 0;

 private:
  struct Block {
    Buffer buffer;
    size_t bytes;

    bool idle() const { return buffer.use_count() == 1; }
  };

  void DropIdleBlocks();

  ThreadPool& pool_;
  std::vector<Block> blocks_;  // the one taken last comes last
};

}  // namespace qconv

#endif  // QCONV_KERNELS_WORKSPACE_H_
