# Built outside the tree, against the installed package, by tests/end_to_end/conftest.py.
cmake_minimum_required(VERSION 3.16)
project(qconv_test_plugins LANGUAGES C CXX)

find_package(qconv REQUIRED)
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)

foreach(source faulty.cc fold_gemm_factors.cc future.c layout.c respell.cc)
  get_filename_component(name ${source} NAME_WE)
  add_library(${name} MODULE ${source})
  target_link_libraries(${name} PRIVATE qconv::plugin)
endforeach()
target_compile_definitions(fold_gemm_factors PRIVATE _GLIBCXX_USE_CXX11_ABI=0)

# This one knows only the header as version 1 was released. That copy never changes.
add_library(split_shared_constants MODULE split_shared_constants.c)
target_include_directories(split_shared_constants PRIVATE v1)
