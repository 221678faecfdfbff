add_library(kvlease_bench_relay STATIC relay/relay.cpp relay/socket.cpp)
target_include_directories(kvlease_bench_relay PUBLIC . "${PROJECT_SOURCE_DIR}/src") # the second for URLs
target_link_libraries(kvlease_bench_relay PUBLIC kvlease::kvlease)

add_executable(delay_proxy relay/delay_proxy.cpp)
target_link_libraries(delay_proxy PRIVATE kvlease_bench_relay)

add_executable(kvlease_bench
  floor/floor.cpp floor/recording.cpp
  harness/meter.cpp harness/options.cpp harness/processes.cpp harness/suite.cpp harness/tally.cpp
  harness/usage.cpp
  operations/collections.cpp operations/drivers.cpp operations/footprint.cpp operations/lock_styles.cpp
  operations/locks.cpp operations/main.cpp operations/messaging.cpp operations/sizes.cpp operations/synchronizers.cpp
  operations/waiters.cpp)
target_link_libraries(kvlease_bench PRIVATE kvlease_bench_relay benchmark::benchmark)

# scripts/bench times these two with the commands that this target leaves in compile_commands.json.
add_library(kvlease_compile_time OBJECT EXCLUDE_FROM_ALL compile_time/includes_asio.cpp compile_time/takes_lock.cpp)
target_link_libraries(kvlease_compile_time PRIVATE kvlease::kvlease)
