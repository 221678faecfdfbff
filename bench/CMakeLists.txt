add_library(kvlease_bench_harness STATIC
  harness/meter.cpp harness/options.cpp harness/processes.cpp harness/suite.cpp harness/tally.cpp harness/usage.cpp)
target_include_directories(kvlease_bench_harness PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(kvlease_bench_harness PUBLIC kvlease::kvlease benchmark::benchmark)

add_executable(kvlease_bench lock/asynchronous.cpp lock/blocking.cpp lock/footprint.cpp lock/main.cpp)
target_link_libraries(kvlease_bench PRIVATE kvlease_bench_harness)

add_executable(floor_bench floor/bare_socket.cpp floor/main.cpp)
target_include_directories(floor_bench PRIVATE "${PROJECT_SOURCE_DIR}/src") # for URLs and RESP
target_link_libraries(floor_bench PRIVATE kvlease_bench_harness)

# scripts/bench times these two with the commands that this target leaves in compile_commands.json.
add_library(kvlease_compile_time OBJECT EXCLUDE_FROM_ALL compile_time/includes_asio.cpp compile_time/takes_lock.cpp)
target_link_libraries(kvlease_compile_time PRIVATE kvlease::kvlease)
