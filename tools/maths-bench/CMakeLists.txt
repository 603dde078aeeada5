add_executable(maths-bench main.c)
target_link_libraries(maths-bench PRIVATE OpenCL)
