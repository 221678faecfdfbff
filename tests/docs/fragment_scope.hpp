#pragma once

// What a block of the documentation may use without declaring it, unless it is a whole program.

#include <kvlease/asio.hpp>

#include <boost/asio.hpp>

#include <chrono>
#include <iostream>
#include <mutex>
#include <stop_token>
#include <thread>

namespace fragments {

namespace asio = boost::asio;  // NOLINT(misc-unused-alias-decls): the blocks use it
using namespace std::chrono_literals;

extern kvlease::Client& client;
extern kvlease::Config& config;
extern kvlease::RLock& lock;
extern std::stop_token stop;

template <class... Arguments>
void work(const Arguments&... /*arguments*/) {}

}  // namespace fragments
