#pragma once

#include "support/child_process.hpp"
#include "support/redis_connection.hpp"
#include "support/socket.hpp"

#include <memory>

namespace kvlease::test {

/// A throw-away server on a loopback port of its own, which writes no files. The program is
/// `$KVLEASE_REDIS_SERVER`, or `redis-server`.
class RedisServer {
public:
    explicit RedisServer(const Endpoint& endpoint = {});

    [[nodiscard]] Endpoint endpoint() const { return port_.endpoint(); }
    /// Valid until the next `start`.
    [[nodiscard]] RedisConnection& admin() { return *admin_; }

    /// Kills the server if it runs, and starts an empty one on the same port.
    void start();
    void kill() { process_.reset(); }
    /// While paused, the kernel still accepts connections and requests on the server's behalf.
    void pause() { process_->pause(); }
    void resume() { process_->resume(); }

private:
    Socket port_;
    std::unique_ptr<ChildProcess> process_;
    std::unique_ptr<RedisConnection> admin_;
};

}  // namespace kvlease::test
