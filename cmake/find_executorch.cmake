# Finds the C++ SDK in an executorch wheel, and defines etfast_sdk::<library> for each of its
# libraries. The wheel's own CMake package needs CMake 3.28, which many distributions lack.

set(ETFAST_EXECUTORCH_DIR "$ENV{ETFAST_EXECUTORCH_DIR}" CACHE PATH
    "An installed executorch package (site-packages/executorch)")

# A Python build has no executorch installed, and asking for it would bring in its many
# dependencies. Only its headers and libraries are needed.
if(SKBUILD AND NOT ETFAST_EXECUTORCH_DIR)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -m pip install --quiet --no-deps --no-compile --only-binary=:all:
            --python-version 3.11 --target "${PROJECT_BINARY_DIR}/sdk" "executorch==${ETFAST_EXECUTORCH_NEWEST}")
  if(EXISTS "${PROJECT_BINARY_DIR}/sdk/executorch/lib/libexecutorch${CMAKE_SHARED_LIBRARY_SUFFIX}")
    set(ETFAST_EXECUTORCH_DIR "${PROJECT_BINARY_DIR}/sdk/executorch")
  else()
    message(WARNING "No ExecuTorch SDK for this platform: `etfast run` and `record` are left out")
  endif()
endif()

if(NOT ETFAST_EXECUTORCH_DIR)
  return()
endif()

file(STRINGS "${ETFAST_EXECUTORCH_DIR}/version.py" version_line REGEX "^__version__")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" ETFAST_EXECUTORCH_VERSION "${version_line}")

set(sdk_include "${ETFAST_EXECUTORCH_DIR}/include")
add_library(etfast_sdk::headers INTERFACE IMPORTED)
target_include_directories(etfast_sdk::headers INTERFACE
  "${sdk_include}" "${sdk_include}/executorch/runtime/core/portable_type/c10")
target_compile_definitions(etfast_sdk::headers INTERFACE
  C10_USING_CUSTOM_GENERATED_MACROS ET_EVENT_TRACER_ENABLED ET_USE_THREADPOOL)

foreach(part IN ITEMS "" _etdump _threadpool _kernels_optimized _kernels_quantized _backend_xnnpack)
  set(library "${ETFAST_EXECUTORCH_DIR}/lib/libexecutorch${part}${CMAKE_SHARED_LIBRARY_SUFFIX}")
  if(NOT EXISTS "${library}")
    message(FATAL_ERROR "${library} is missing: ETFAST_EXECUTORCH_DIR must be an executorch wheel with the C++ SDK, "
                        "such as ${ETFAST_EXECUTORCH_NEWEST}")
  endif()
  add_library(etfast_sdk::executorch${part} SHARED IMPORTED)
  set_target_properties(etfast_sdk::executorch${part} PROPERTIES IMPORTED_LOCATION "${library}")
  target_link_libraries(etfast_sdk::executorch${part} INTERFACE etfast_sdk::headers)
endforeach()

# Kernels and backends register themselves when they load; no symbol of theirs is used.
add_library(etfast_sdk::all INTERFACE IMPORTED)
target_link_libraries(etfast_sdk::all INTERFACE
  etfast_sdk::executorch_kernels_optimized etfast_sdk::executorch_kernels_quantized
  etfast_sdk::executorch_backend_xnnpack etfast_sdk::executorch_threadpool
  etfast_sdk::executorch_etdump etfast_sdk::executorch)
target_link_options(etfast_sdk::all INTERFACE $<$<PLATFORM_ID:Linux>:LINKER:--no-as-needed>)
