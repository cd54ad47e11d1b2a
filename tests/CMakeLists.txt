find_package(GTest CONFIG REQUIRED)

add_library(qconv_readers OBJECT fuzz/readers.cc)
target_link_libraries(qconv_readers PUBLIC qconv_driver)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cc)
add_executable(qconv_tests ${sources})
target_link_libraries(qconv_tests PRIVATE qconv_driver qconv_readers hwy::hwy
                                          GTest::gmock GTest::gtest_main)
qconv_compile_quickly(qconv_tests)
add_executable(qconv_thread_tests threads/thread_pool_test.cc)
target_link_libraries(qconv_thread_tests PRIVATE qconv_quant GTest::gtest_main)
add_executable(qconv_peak bench/peak.cc)
target_link_libraries(qconv_peak PRIVATE qconv_kernels hwy::hwy)
add_library(qconv_saboteur MODULE end_to_end/saboteur.cc)
target_compile_options(qconv_saboteur PRIVATE -fno-sanitize=all)
target_link_options(qconv_saboteur PRIVATE -fno-sanitize=all)
target_link_libraries(qconv_saboteur PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(qconv_saboteur PROPERTIES CXX_VISIBILITY_PRESET default
                                                LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# Only Clang has libFuzzer. Any other build still compiles the entry.
add_library(qconv_fuzz_entry OBJECT fuzz/fuzzer.cc)
target_link_libraries(qconv_fuzz_entry PUBLIC qconv_base)
if(QCONV_SANITIZE MATCHES address)
  add_executable(qconv_fuzz)
  target_link_libraries(qconv_fuzz PRIVATE qconv_fuzz_entry qconv_readers -fsanitize=fuzzer)
endif()

# The tests find their cases from the root of the repository.
add_test(NAME unit COMMAND qconv_tests WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
add_test(NAME threads COMMAND qconv_thread_tests)
