# A project of its own, built against an installed qconv. docs/plugins.md is the guide.
cmake_minimum_required(VERSION 3.16)
project(qconv_example_plugins LANGUAGES C CXX)

find_package(qconv REQUIRED)
set(CMAKE_CXX_STANDARD 17)

add_library(fold_channel_swap MODULE fold_channel_swap.cc)
target_link_libraries(fold_channel_swap PRIVATE qconv::plugin)

add_library(square_by_mul MODULE square_by_mul.c)
target_link_libraries(square_by_mul PRIVATE qconv::plugin)

enable_testing()
add_test(NAME cases
         COMMAND qconv::qconv test "${PROJECT_SOURCE_DIR}/cases"
                 --plugin "${PROJECT_SOURCE_DIR}/rules"
                 --plugin "$<TARGET_FILE:fold_channel_swap>"
                 --plugin "$<TARGET_FILE:square_by_mul>")
