# libetfast_preload.so, which `etfast record` loads into a program. It defines each function that
# it may have to divert, under the name that the ExecuTorch at hand gives it.
set(diverted
  "6etdump9ETDumpGen" "7runtime12runtime_initE" "7runtime7Program(4load|11load_method)E"
  "7runtime6Method(7execute|9set_input|10set_inputs|16get_event_tracer|D1|D2)E" "9extension14(File|Mmap)DataLoader4fromE"
  "9extension10threadpool10ThreadPool(C1Em|24_unsafe_reset_threadpoolEj)")
list(JOIN diverted "|" pattern)

set(symbols "")
foreach(part IN ITEMS "" _etdump _threadpool)
  get_target_property(library etfast_sdk::executorch${part} IMPORTED_LOCATION)
  file(STRINGS "${library}" found REGEX "^_ZNK?10executorch(${pattern})[A-Za-z0-9_]*$")
  list(APPEND symbols ${found})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${library}")
endforeach()
list(REMOVE_DUPLICATES symbols)
set(lines "")
set(index 0)
foreach(symbol IN LISTS symbols)
  string(APPEND lines "DIVERT(${index}, \"${symbol}\")\n")
  math(EXPR index "${index} + 1")
endforeach()
file(CONFIGURE OUTPUT diverted.inc CONTENT "${lines}")

add_library(etfast_preload MODULE preload/attach.c preload/label.c preload/originals.c preload/resolve.c
            preload/stubs.c stand_in/notes.c stand_in/shared_folder.c)
set_target_properties(etfast_preload PROPERTIES INSTALL_RPATH "")
target_include_directories(etfast_preload PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(etfast_preload PRIVATE etfast_layout)
target_link_options(etfast_preload PRIVATE LINKER:--gc-sections,--exclude-libs,ALL,-z,now)
