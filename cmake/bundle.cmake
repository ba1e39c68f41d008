# The target `bundle`: the runner with every library that it needs, for a device that has none.
set(ETFAST_BUNDLE_FOLDER "${PROJECT_BINARY_DIR}" CACHE PATH "Where the target `bundle` puts its file")
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -dumpmachine OUTPUT_VARIABLE triple)
string(REGEX MATCH "^[^-]+" machine "${triple}")
set(bundle "${ETFAST_BUNDLE_FOLDER}/etfast-${PROJECT_VERSION}-${machine}.tar.gz")
set(script "${CMAKE_CURRENT_LIST_DIR}/make_bundle.sh")
add_custom_command(OUTPUT "${bundle}" DEPENDS etfast_run "${script}" VERBATIM
  COMMAND sh "${script}" "${bundle}" $<TARGET_FILE:etfast_run> "${ETFAST_EXECUTORCH_DIR}"
          "${CMAKE_CXX_COMPILER}" "${CMAKE_STRIP}")
add_custom_target(bundle DEPENDS "${bundle}")
