# The program, the schemas, and what find_package(qconv) gives: qconv::plugin and qconv::qconv.
include(CMakePackageConfigHelpers)

set(package_folder lib/cmake/qconv)
install(TARGETS qconv qconv_plugin_interface EXPORT qconv RUNTIME DESTINATION bin)
install(EXPORT qconv NAMESPACE qconv:: FILE qconvConfig.cmake DESTINATION ${package_folder})
# A plugin that was built for one version loads in every later one.
write_basic_package_version_file(qconvConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/qconvConfigVersion.cmake" DESTINATION ${package_folder})
install(DIRECTORY include/qconv DESTINATION include)
install(DIRECTORY schemas DESTINATION share/qconv)
install(DIRECTORY targets DESTINATION share/qconv/schemas PATTERN frontends EXCLUDE)
install(DIRECTORY targets/frontends DESTINATION share/qconv/schemas)
install(FILES LICENSE DESTINATION share/qconv)
