# What is compiled against ExecuTorch: the stand-in library, the preloaded library and the runner.
include_directories(.)

if(ETFAST_STAND_IN)
  set(runtime executorch_core)
else()
  set(runtime etfast_sdk::executorch)
endif()

file(GLOB option_sources "${PROJECT_SOURCE_DIR}/src/options/*.c")
add_library(etfast_stand_in_objects OBJECT stand_in/data_sinks.cpp stand_in/etdump_gen.cpp
            stand_in/session.cpp stand_in/facts.c stand_in/members.c stand_in/models.c stand_in/notes.c stand_in/setup.c stand_in/shared_folder.c stand_in/spool.c stand_in/tally.c
            ${option_sources})
target_link_libraries(etfast_stand_in_objects PRIVATE etfast_executorch ${runtime})

# Each holds the C library too, so that it alone takes etdump's place on a link line.
function(etfast_add_stand_in name type export_name)
  add_library(${name} ${type} $<TARGET_OBJECTS:etfast_stand_in_objects> $<TARGET_OBJECTS:etfast_objects>)
  add_library(etfast::${export_name} ALIAS ${name})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME etfast_etdump EXPORT_NAME ${export_name} LINKER_LANGUAGE CXX)
  target_link_libraries(${name} PUBLIC $<BUILD_INTERFACE:${runtime}> ${CMAKE_DL_LIBS} -pthread)
endfunction()
etfast_add_stand_in(etfast_etdump STATIC etdump)

if(ETFAST_STAND_IN)
  return()
endif()

# An installed etfast carries ExecuTorch's libraries. A Python package prefers those next door.
set(origin "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>")
set(carried "${CMAKE_INSTALL_LIBDIR}/etfast/executorch")
set(CMAKE_INSTALL_RPATH "${origin}/../${carried}/lib")
if(SKBUILD)
  list(PREPEND CMAKE_INSTALL_RPATH "${origin}/../../executorch/lib")
endif()
file(GLOB carried_libraries "${ETFAST_EXECUTORCH_DIR}/lib/libexecutorch*${CMAKE_SHARED_LIBRARY_SUFFIX}")
list(FILTER carried_libraries EXCLUDE REGEX "cuda[^/]*$")
install(PROGRAMS ${carried_libraries} DESTINATION "${carried}/lib")
install(FILES "${ETFAST_EXECUTORCH_DIR}/version.py" DESTINATION "${carried}")
file(GLOB licence "${ETFAST_EXECUTORCH_DIR}/../executorch-*.dist-info/licenses/LICENSE")
install(FILES ${licence} DESTINATION "${carried}/licences" RENAME executorch)

etfast_add_stand_in(etfast_etdump_shared SHARED etdump_shared)

include(layout/layout.cmake)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Its own functions must not reach each other through the preloaded library.
  target_link_options(etfast_etdump_shared PRIVATE LINKER:--gc-sections,-z,nodelete,-Bsymbolic
                      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/stand_in/exports.map")
  target_sources(etfast_etdump_shared PRIVATE stand_in/added_tracers.cpp stand_in/hooks.cpp)
  target_include_directories(etfast_etdump_shared PRIVATE "${PROJECT_SOURCE_DIR}/include")
  include(preload/preload.cmake)
endif()

add_library(etfast_model STATIC runner/model.cpp runner/inner_values.cpp runner/messages.cpp)
target_include_directories(etfast_model PUBLIC .)
target_link_libraries(etfast_model PUBLIC etfast_tools etfast_executorch etfast_sdk::all)

add_executable(etfast_run runner/main.cpp)
set_target_properties(etfast_run PROPERTIES OUTPUT_NAME etfast-run)
target_link_libraries(etfast_run PRIVATE etfast_model etfast_layout)
# A function that a release lacks then shows at the start, and not in the middle of a run.
target_link_options(etfast_run PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,now>)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  include(../cmake/bundle.cmake)
endif()
