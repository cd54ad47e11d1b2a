find_package(GTest CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.cc unit/*.cc)
add_executable(qconv_tests ${sources})
target_link_libraries(qconv_tests PRIVATE qconv_driver qconv_passes hwy::hwy
                                          GTest::gmock GTest::gtest_main)
add_executable(qconv_peak bench/peak.cc)
target_link_libraries(qconv_peak PRIVATE qconv_fast hwy::hwy)
# The tests find their cases from the root of the repository.
add_test(NAME unit COMMAND qconv_tests WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
