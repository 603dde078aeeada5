add_executable(replay-bench main.c)
target_link_libraries(replay-bench PRIVATE OpenCL)
