if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT MINGW)
  return()
endif()
find_package(Threads REQUIRED)
add_compile_definitions(DEMO_MODEL="${PROJECT_SOURCE_DIR}/examples/tiny_transformer.pte"
                        LAYERS_SEED="${PROJECT_SOURCE_DIR}/tests/fuzz/layers.seed" PLUGIN_FOLDER="${PROJECT_BINARY_DIR}")

add_library(test_harness OBJECT c/harness.c c/helpers.c $<IF:$<BOOL:${MINGW}>,c/apart_windows.c,c/apart_posix.c>)
target_link_libraries(test_harness PUBLIC etfast Threads::Threads)

file(GLOB c_tests CONFIGURE_DEPENDS c/test_*.c)
set(wrapped malloc calloc realloc strdup)
if(MINGW)
  list(FILTER c_tests EXCLUDE REGEX "test_forks")
else()
  list(APPEND wrapped mremap mmap64 munmap pwrite64)
endif()
add_executable(c_tests ${c_tests} c/failures.c fuzz/exercise.c)
target_link_libraries(c_tests PRIVATE test_harness etfast_tools)
foreach(function IN LISTS wrapped)
  target_link_options(c_tests PRIVATE LINKER:--wrap=${function})
endforeach()
if(MINGW)
  return()
endif()
foreach(name IN ITEMS first other)
  add_library(plugin_${name} MODULE c/plugin.c)
  target_compile_definitions(plugin_${name} PRIVATE PLUGIN_NAME="${name}")
  add_dependencies(c_tests plugin_${name})
endforeach()

# For ThreadSanitizer, which then need not build the tools.
add_executable(thread_tests c/test_threads.c)
target_link_libraries(thread_tests PRIVATE test_harness)

add_executable(store_order_tests c/store_order.c)
target_link_libraries(store_order_tests PRIVATE test_harness)

if(ETFAST_FUZZ)
  add_custom_target(fuzzers DEPENDS c_tests)
  foreach(name IN ITEMS dump log text pte compare match layers blob)
    set(exercise trace)
    if(name STREQUAL "pte")
      set(exercise model)
    elseif(name STREQUAL "blob")
      set(exercise blob)
    elseif(name MATCHES "compare|match|layers")
      set(exercise pair)
    endif()
    add_executable(fuzz_${name} fuzz/target.c fuzz/exercise.c)
    target_compile_definitions(fuzz_${name} PRIVATE EXERCISE=exercise_${exercise})
    target_link_libraries(fuzz_${name} PRIVATE etfast_tools)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${name})
  endforeach()
endif()

if(NOT TARGET etfast_sdk::all)
  return()
endif()

add_executable(adapter_tests cpp/test_adapter.cpp cpp/test_known_calls.cpp cpp/test_on_runtime.cpp)
target_compile_options(adapter_tests PRIVATE -fno-rtti -fno-exceptions)
target_link_libraries(adapter_tests PRIVATE test_harness etfast_executorch etfast_sdk::all)

add_executable(replay cpp/replay.cpp)
target_link_libraries(replay PRIVATE etfast_executorch etfast_sdk::executorch_etdump etfast_sdk::executorch)

add_executable(many_tracers cpp/many_tracers.cpp)
target_link_libraries(many_tracers PRIVATE etfast_sdk::all)

add_executable(hard_host cpp/hard_host.cpp)
target_link_libraries(hard_host PRIVATE etfast_sdk::all)

add_library(plugin_with_tracer MODULE cpp/plugin_with_tracer.cpp)
target_link_libraries(plugin_with_tracer PRIVATE etfast_sdk::all)
add_dependencies(hard_host plugin_with_tracer)

add_executable(planned_bytes cpp/planned_bytes.cpp)
target_link_libraries(planned_bytes PRIVATE etfast_sdk::all)

add_executable(untraced_program cpp/untraced_program.cpp)
target_link_libraries(untraced_program PRIVATE etfast_sdk::executorch_kernels_optimized etfast_sdk::executorch Threads::Threads)
target_link_options(untraced_program PRIVATE LINKER:--no-as-needed)

# One source: on the stock library, and with each form of the stand-in in its place.
add_executable(plain_program cpp/plain_program.cpp)
target_link_libraries(plain_program PRIVATE etfast_sdk::all)
foreach(library IN ITEMS etdump etdump_shared)
  add_executable(plain_program_${library} cpp/plain_program.cpp)
  target_link_libraries(plain_program_${library} PRIVATE etfast::${library} etfast_sdk::executorch_kernels_optimized)
  target_link_options(plain_program_${library} PRIVATE LINKER:--no-as-needed)
endforeach()

add_library(spy MODULE cpp/spy.cpp)
target_link_libraries(spy PRIVATE etfast_sdk::executorch)

add_library(judge MODULE c/judge.c)
set_target_properties(judge PROPERTIES C_VISIBILITY_PRESET default)
target_link_libraries(judge PRIVATE etfast_tools)

add_executable(column_tables c/column_tables.c)
target_link_libraries(column_tables PRIVATE etfast_tools)

add_custom_target(test_programs DEPENDS column_tables judge spy c_tests store_order_tests adapter_tests replay many_tracers hard_host traced_kernels
                  planned_bytes untraced_program plain_program plain_program_etdump plain_program_etdump_shared)
