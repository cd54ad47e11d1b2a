# A build that stops at the first fault of memory, arithmetic or threads.

set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG -gline-tables-only")
add_compile_options(-fsanitize=${QCONV_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(-fsanitize=${QCONV_SANITIZE})
# Under a sanitizer abseil's tables get more fields, which the installed libraries do not have.
add_compile_definitions(NDEBUG_SANITIZER _GLIBCXX_ASSERTIONS)

# The modules that hold a reader also tell libFuzzer which branches they take.
set(QCONV_FUZZED_MODULES qconv_base qconv_formats qconv_match qconv_precision qconv_target)

function(qconv_sanitize target)
  if(QCONV_SANITIZE MATCHES address AND target IN_LIST QCONV_FUZZED_MODULES)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
endfunction()
