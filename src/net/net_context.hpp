#pragma once

#include "core/log.hpp"
#include "core/monitor.hpp"
#include "core/server_url.hpp"
#include "net/event_loops.hpp"
#include "protocol/call.hpp"
#include "protocol/handshake.hpp"

#include <kvlease/config.hpp>

#include <cstddef>

namespace kvlease::detail {

/// What all of a client's connections share.
struct NetContext {
    const Config& config;
    Monitor& monitor;
    const Log& log;
    EventLoops& loops;
    CallSink& sink;
};

/// One server, and how to talk to it.
struct NodeSpec {
    Address address;
    Login login;
    std::size_t poolSize = 1;
    std::size_t minimumIdle = 0;
};

}  // namespace kvlease::detail
