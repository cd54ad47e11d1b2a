#ifndef QCONV_BASE_STATUS_H_
#define QCONV_BASE_STATUS_H_

#include <string_view>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace qconv {

// Every error is of one of five kinds, and the kind decides the exit status.

// Wrong usage, or a file that cannot be read or written.
template <typename... Parts>
absl::Status BadInput(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// The machine has no room for a file that is sound. It ends a command as BadInput does.
template <typename... Parts>
absl::Status NoRoom(const Parts&... parts) {
  return absl::ResourceExhaustedError(absl::StrCat(parts...));
}

// The files are readable, but the model that they describe is faulty.
template <typename... Parts>
absl::Status ModelFault(const Parts&... parts) {
  return absl::FailedPreconditionError(absl::StrCat(parts...));
}

// The model is sound, but uses something that qconv lacks.
template <typename... Parts>
absl::Status Unsupported(const Parts&... parts) {
  return absl::UnimplementedError(absl::StrCat(parts...));
}

// qconv broke one of its own rules.
template <typename... Parts>
absl::Status Bug(const Parts&... parts) {
  return absl::InternalError(absl::StrCat(parts...));
}

// Says where an error arose, and keeps its kind.
inline absl::Status Within(std::string_view place, const absl::Status& status) {
  if (status.ok()) return status;
  return absl::Status(status.code(), absl::StrCat(place, ": ", status.message()));
}

template <typename T>
absl::StatusOr<T> Within(std::string_view place, absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return Within(place, result.status());
}

}  // namespace qconv

#endif  // QCONV_BASE_STATUS_H_
