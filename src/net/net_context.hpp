#pragma once

#include "core/log.hpp"
#include "core/meter.hpp"
#include "core/monitor.hpp"
#include "core/server_url.hpp"
#include "net/event_loops.hpp"
#include "protocol/call.hpp"
#include "protocol/handshake.hpp"
#include "protocol/replica_check.hpp"

#include <kvlease/config.hpp>

#include <cstddef>
#include <memory>

namespace kvlease::detail {

class TlsContext;

/// What all of a client's connections share.
struct NetContext {
    const Config& config;
    Monitor& monitor;
    const Log& log;
    Meter& meter;
    EventLoops& loops;
    /// Null if no address uses TLS.
    const TlsContext* tls;
};

/// One server, and how to talk to it.
struct NodeSpec {
    Address address;
    Login login;
    /// Whether `Config::credentialsResolver`, if there is one, replaces the login's user and password.
    bool resolvesCredentials = true;
    /// Told of every attempt.
    CallSink* sink = nullptr;
    /// Null unless the server is used as a master.
    std::shared_ptr<ReplicaCheck> replicas;
    std::size_t poolSize = 1;
    std::size_t minimumIdle = 0;
};

}  // namespace kvlease::detail
