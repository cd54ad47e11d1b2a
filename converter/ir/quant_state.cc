#include "converter/ir/quant_state.h"

#include <array>
#include <cstddef>

#include "absl/strings/str_cat.h"

namespace qconv {

std::string_view NameOf(Origin origin) {
  constexpr std::array kNames = {"file",   "lifted",     "copied", "derived",
                                 "target", "calibrated", "user"};
  return kNames.at(static_cast<size_t>(origin));
}

QuantState QuantState::Restated(Encoding encoding) const {
  QuantState state = *this;
  std::get<Quantized>(state.form).encoding = std::move(encoding);
  return state;
}

std::string QuantState::ToString() const {
  if (const Encoding* grid = encoding()) return grid->ToString();
  if (const auto* kept = std::get_if<KeepFloat>(&form)) return NameOf(kept->dtype);
  const int bits = unspecified()->bits;
  return bits == 0 ? "unspecified" : absl::StrCat(bits, " bits, no range");
}

}  // namespace qconv
