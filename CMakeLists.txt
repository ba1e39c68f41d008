cmake_minimum_required(VERSION 3.21)

file(STRINGS include/etfast/types.h version_line REGEX "define ETF_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(etfast VERSION ${version} LANGUAGES C)

file(STRINGS requirements/executorch.mk version_line REGEX "^EXECUTORCH_NEWEST")
string(REGEX MATCH "[0-9.]+" ETFAST_EXECUTORCH_NEWEST "${version_line}")
set(ETFAST_EXECUTORCH_VERSION ${ETFAST_EXECUTORCH_NEWEST})

option(ETFAST_TOOLS "Build the etfast command and the shared library" ${PROJECT_IS_TOP_LEVEL})
option(ETFAST_STAND_IN "Build the stand-in for etdump against the including project's ExecuTorch" OFF)
option(ETFAST_DEVELOPER "Add targets for the tests, examples and benchmarks" OFF)
option(ETFAST_FAVOUR_SPEED "On a board, spend code, RAM and stack on speed" OFF)
set(ETFAST_CYCLE_COUNTER "" CACHE STRING "On a board, the address of a 32-bit counter to read in line")
option(ETFAST_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where libraries are installed")
endif()
include(GNUInstallDirs)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
include_directories(src)
add_compile_options(-Wall -Wextra -Wshadow -ffunction-sections -fdata-sections
                    "$<$<COMPILE_LANGUAGE:C>:-Wpedantic;-Wconversion;-Wno-sign-conversion;-Wno-missing-field-initializers>")
if(ETFAST_WERROR)
  add_compile_options(-Werror)
endif()

# The library: recorder and writer anywhere, and the rest where there is an operating system.
file(GLOB library_sources CONFIGURE_DEPENDS src/format/*.c src/record/*.c src/write/*.c)
include(cmake/system.cmake)
add_library(etfast_objects OBJECT ${library_sources})
target_include_directories(etfast_objects PRIVATE include)
target_compile_options(etfast_objects PRIVATE $<$<NOT:$<BOOL:${has_os}>>:-ffreestanding>)

# The library and its callers must agree on these.
if(ETFAST_FAVOUR_SPEED)
  list(APPEND settings ETF_FAVOUR_SPEED=1)
endif()
if(ETFAST_CYCLE_COUNTER)
  list(APPEND settings ETF_CYCLE_COUNTER_ADDRESS=${ETFAST_CYCLE_COUNTER})
endif()
target_compile_definitions(etfast_objects PRIVATE ${settings})

function(etfast_add_library name type export_name)
  add_library(${name} ${type} $<TARGET_OBJECTS:etfast_objects>)
  add_library(etfast::${export_name} ALIAS ${name})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME etfast EXPORT_NAME ${export_name})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_definitions(${name} PUBLIC ${settings})
  if(has_os)
    target_link_libraries(${name} PUBLIC ${CMAKE_DL_LIBS} -pthread)
  endif()
endfunction()
etfast_add_library(etfast STATIC etfast)

add_library(etfast_executorch INTERFACE)
add_library(etfast::executorch ALIAS etfast_executorch)
set_target_properties(etfast_executorch PROPERTIES EXPORT_NAME executorch)
target_link_libraries(etfast_executorch INTERFACE etfast)
target_compile_features(etfast_executorch INTERFACE cxx_std_17)

if(has_os AND ETFAST_TOOLS)
  include(cmake/find_executorch.cmake)
  add_compile_definitions(ETF_EXECUTORCH_VERSION="${ETFAST_EXECUTORCH_VERSION}"
    ETF_EXECUTORCH_NEWEST="${ETFAST_EXECUTORCH_NEWEST}"
    "ETF_REBUILD_COMMAND=\"$<IF:$<BOOL:${SKBUILD}>,pip install --force-reinstall --no-deps .,make>\"")

  # Spans are inlined, so the recorder's layout is part of the binary interface.
  if(UNIX)
    etfast_add_library(etfast_shared SHARED shared)
  endif()
  if(UNIX AND NOT SKBUILD)
    set_target_properties(etfast_shared PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  endif()

  file(GLOB embedded_files CONFIGURE_DEPENDS src/render/page/* python/etfast/_*.py)
  add_custom_command(OUTPUT embedded_files.c DEPENDS ${embedded_files} cmake/embed.cmake VERBATIM
    COMMAND "${CMAKE_COMMAND}" -DOUTPUT=embedded_files.c -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake")

  # All that the command, the runner and the Python package share.
  set(tool_folders model runs options stats report findings diff tensors accuracy plan events render
      terminal device measure launch cli)
  list(TRANSFORM tool_folders REPLACE ".+" "src/\\0/*.c")
  file(GLOB tool_sources CONFIGURE_DEPENDS ${tool_folders})
  list(FILTER tool_sources EXCLUDE REGEX "/src/(cli/main|${tools_left_out})\\.c$")
  add_library(etfast_tools STATIC ${tool_sources} ${command_sources} embedded_files.c)
  target_link_libraries(etfast_tools PUBLIC etfast m)
  set_source_files_properties(src/measure/peaks.c PROPERTIES COMPILE_OPTIONS "-O2;-ffp-contract=fast")
  file(RELATIVE_PATH library_folder "/prefix/${CMAKE_INSTALL_BINDIR}" "/prefix/${CMAKE_INSTALL_LIBDIR}")
  target_compile_definitions(etfast_tools PRIVATE ETF_LIBRARY_FOLDER="${library_folder}")

  add_executable(etfast_cli src/cli/main.c ${program_resources})
  set_target_properties(etfast_cli PROPERTIES OUTPUT_NAME etfast)
  target_link_libraries(etfast_cli PRIVATE etfast_tools)

  if(UNIX AND (SKBUILD OR ETFAST_DEVELOPER))
    add_library(etfast_python SHARED python/bridge.c)
    set_target_properties(etfast_python PROPERTIES SUFFIX .so)
    target_link_libraries(etfast_python PRIVATE etfast_tools)
  endif()
endif()

if(TARGET etfast_sdk::all OR ETFAST_STAND_IN)
  enable_language(CXX)
  set(CMAKE_CXX_STANDARD 17)
  add_subdirectory(executorch)
endif()

if(ETFAST_DEVELOPER)
  add_subdirectory(examples EXCLUDE_FROM_ALL)
  add_subdirectory(tests EXCLUDE_FROM_ALL)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()
