cmake_minimum_required(VERSION 3.28)
project(consumer C CXX)

find_package(etfast REQUIRED)
foreach(form IN ITEMS etfast shared)
  add_executable(with_${form} traced_kernels.c)
  target_link_libraries(with_${form} PRIVATE etfast::${form})
endforeach()

find_package(executorch REQUIRED COMPONENTS kernels_optimized)
add_executable(with_adapter adapter.cpp)
target_link_libraries(with_adapter PRIVATE etfast::executorch executorch::runtime executorch::kernels_optimized)
add_executable(with_stand_in plain_program.cpp)
target_link_libraries(with_stand_in PRIVATE etfast::etdump executorch::runtime executorch::kernels_optimized)
