#ifndef QCONV_DRIVER_SAMPLES_SOURCES_H_
#define QCONV_DRIVER_SAMPLES_SOURCES_H_

#include <string>

#include "converter/driver/samples/data_set.h"
#include "converter/formats/numpy/npz.h"

namespace qconv {

// The kinds of file that hold samples. Each gives tensors of the inputs' own types.

// Matches arrays to the inputs by name. A lone one needs no name.
absl::StatusOr<DataSet> OpenArrays(const std::string& path, const NamedArrays& arrays,
                                   const Graph& graph);

// The raw files of an input list, or of a folder.
absl::StatusOr<DataSet> OpenRawFiles(const std::string& path, const Graph& graph,
                                     bool channel_last);

// What numpy.savez calls the first array that it is given no name for.
inline constexpr const char* kUnnamedArray = "arr_0";

}  // namespace qconv

#endif  // QCONV_DRIVER_SAMPLES_SOURCES_H_
