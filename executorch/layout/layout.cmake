# etfast_layout: the check of an ExecuTorch at run time, with the fingerprints of the one at hand.
set(sources fingerprint.c outline.c package.c tokens.c)
list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_LIST_DIR}/")

# The tool runs here, also in a cross build.
set(ETFAST_HOST_COMPILER "$<IF:$<BOOL:${CMAKE_CROSSCOMPILING}>,cc,${CMAKE_C_COMPILER}>"
    CACHE STRING "A C compiler for the machine that builds")
set(libraries $<TARGET_FILE:etfast_sdk::executorch> $<TARGET_FILE:etfast_sdk::executorch_etdump>
              $<TARGET_FILE:etfast_sdk::executorch_threadpool>)
add_custom_command(OUTPUT built_layout.c DEPENDS ${sources} ${libraries} VERBATIM
  COMMAND "${ETFAST_HOST_COMPILER}" -o fingerprint_tool "${CMAKE_CURRENT_LIST_DIR}/fingerprint_tool.c" ${sources}
          "-I${CMAKE_CURRENT_SOURCE_DIR}" "-I${PROJECT_SOURCE_DIR}/src" "-I${PROJECT_SOURCE_DIR}/include"
  COMMAND ./fingerprint_tool built_layout.c ${libraries})

add_library(etfast_layout STATIC layout/layout.c ${sources} built_layout.c)
target_link_libraries(etfast_layout PUBLIC etfast)
