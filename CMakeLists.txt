cmake_minimum_required(VERSION 3.25)
project(qconv VERSION 0.1.0 LANGUAGES CXX)

option(QCONV_BUILD_TESTS "Build the tests" ON)
set(QCONV_SANITIZE "" CACHE STRING "With Clang: `address,undefined`, or `thread`")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Contracting a multiply and an add would make rounding depend on the CPU.
add_compile_options(-ffp-contract=off)
# abseil's status macros hold an `else` of their own, which GCC takes for a dangling one.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-dangling-else)
# GCC loses track of which member of a variant or an optional is alive.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

# Highway compiles each fast kernel once for each of its targets. These add nothing that the kernels
# use, or have vectors of no fixed size, which cannot be members. Their CPUs run the next one down.
add_compile_definitions(
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_ALL_SVE|HWY_RVV)")

include(cmake/compile_time.cmake)
if(QCONV_SANITIZE)
  include(cmake/sanitize.cmake)
endif()

# Otherwise a folder's first configuration and its later ones give different compile commands.
set(THREADS_PREFER_PTHREAD_FLAG ON)

find_package(absl CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(protobuf CONFIG REQUIRED)
find_package(ONNX 1.22 CONFIG REQUIRED)
find_package(RapidJSON CONFIG REQUIRED)
find_package(re2 CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
# libzip's CMake package wants the headers of every compressor that it was built with.
find_library(LIBZIP zip REQUIRED)

# All that a plugin needs of qconv: two headers.
add_library(qconv_plugin_interface INTERFACE)
add_library(qconv::plugin ALIAS qconv_plugin_interface)
set_target_properties(qconv_plugin_interface PROPERTIES EXPORT_NAME plugin)
target_include_directories(
  qconv_plugin_interface INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                                   "$<INSTALL_INTERFACE:include>")

# qconv_module(folder USES module... LINKS library...) makes one library of a folder's sources.
function(qconv_module folder)
  cmake_parse_arguments(MODULE "" "" "USES;LINKS" ${ARGN})
  cmake_path(GET folder FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cc")
  list(TRANSFORM MODULE_USES PREPEND qconv_)
  add_library(qconv_${name} STATIC ${sources})
  target_link_libraries(qconv_${name} PUBLIC ${MODULE_USES} PRIVATE ${MODULE_LINKS})
  qconv_compile_quickly(qconv_${name})
  if(QCONV_SANITIZE)
    qconv_sanitize(qconv_${name})
  endif()
endfunction()

# The dependency table. A module may include the modules that it uses and those that they use, but
# only its own libraries. tests/end_to_end/test_architecture.py holds every #include to it.
qconv_module(converter/base LINKS hwy::hwy RapidJSON Threads::Threads yaml-cpp::yaml-cpp)
qconv_module(converter/tensor USES base)
qconv_module(converter/quant USES tensor LINKS hwy::hwy)
qconv_module(converter/ir USES quant)
qconv_module(converter/formats USES ir
             LINKS absl::crc32c ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf re2::re2
                   simdjson::simdjson ${LIBZIP})
qconv_module(converter/numerics USES tensor LINKS hwy::hwy)
qconv_module(converter/ops USES ir numerics)
qconv_module(converter/analysis USES ops)
qconv_module(converter/target USES analysis formats)
qconv_module(converter/kernels USES ops LINKS hwy::hwy)
qconv_module(converter/exec USES kernels formats)
qconv_module(converter/rewrite USES target)
qconv_module(converter/match USES rewrite LINKS re2::re2)
qconv_module(converter/bind USES rewrite)
qconv_module(converter/emit USES target LINKS absl::crc32c nlohmann_json::nlohmann_json)
qconv_module(converter/verify USES bind exec)
qconv_module(converter/check USES bind)
qconv_module(converter/compare USES verify)
qconv_module(converter/precision USES verify LINKS re2::re2)
qconv_module(converter/proof USES emit verify LINKS absl::crc32c nlohmann_json::nlohmann_json)
qconv_module(converter/cases USES emit match verify)
qconv_module(passes USES exec match)
qconv_module(converter/plugin USES rewrite LINKS qconv::plugin ${CMAKE_DL_LIBS})
qconv_module(converter/toolkit USES passes plugin)
qconv_module(converter/driver USES cases check compare precision proof toolkit
             LINKS nlohmann_json::nlohmann_json)
qconv_module(converter/cli USES driver LINKS CLI11::CLI11)

target_include_directories(qconv_base PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(qconv_base PUBLIC absl::flat_hash_map absl::status absl::status_macros
                                        absl::statusor absl::str_format absl::strings)

# Rules, target profiles, the report's page and the pages of `qconv explain` are compiled in, so that
# the program is one file.
file(GLOB embedded CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     docs/diagnostics.md docs/passes.md docs/terms.md page/* patterns/*.yaml
     targets/chips/*.yaml targets/frontends/*.yaml targets/*.yaml)
list(JOIN embedded "," embedded_names)
add_custom_command(
  OUTPUT embedded.cc
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DFILES=${embedded_names}"
          -DOUTPUT=embedded.cc -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  DEPENDS ${embedded} cmake/embed.cmake
  VERBATIM)
target_sources(qconv_base PRIVATE embedded.cc)
set_source_files_properties(converter/base/version.cc
                            PROPERTIES COMPILE_DEFINITIONS QCONV_VERSION="${PROJECT_VERSION}")

add_executable(qconv converter/main.cc)
target_link_libraries(qconv PRIVATE qconv_cli)
include(cmake/install.cmake)

if(QCONV_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
