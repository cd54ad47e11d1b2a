# A build that stops at the first fault of memory, arithmetic or threads.

set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG -gline-tables-only")
add_compile_options(-fsanitize=${QCONV_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(-fsanitize=${QCONV_SANITIZE})
# Under a sanitizer abseil's tables get more fields, which the installed libraries do not have.
add_compile_definitions(NDEBUG_SANITIZER _GLIBCXX_ASSERTIONS)

# The modules that hold a reader also tell libFuzzer which branches they take.
set(QCONV_FUZZED_MODULES qconv_base qconv_formats qconv_match qconv_precision qconv_target)

# Optimising these would take longer than the tests spend in them.
set(QCONV_COLD_TARGETS qconv_bind qconv_cases qconv_check qconv_cli qconv_compare qconv_driver
                       qconv_emit qconv_passes qconv_plugin qconv_tests qconv_verify)

function(qconv_sanitize target)
  if(target IN_LIST QCONV_COLD_TARGETS)
    target_compile_options(${target} PRIVATE -O0)
  endif()
  if(QCONV_SANITIZE MATCHES address AND target IN_LIST QCONV_FUZZED_MODULES)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
  # These are most of the time that Clang takes for a file.
  target_precompile_headers(${target} PRIVATE <algorithm> <cmath> <functional> <map> <ranges> <set>
                            <absl/container/flat_hash_map.h> <absl/status/statusor.h>
                            <absl/strings/str_format.h>)
endfunction()
