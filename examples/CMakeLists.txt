add_executable(traced_kernels traced_kernels.c)
target_link_libraries(traced_kernels PRIVATE etfast::etfast)
