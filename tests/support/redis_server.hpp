#pragma once

#include "support/child_process.hpp"
#include "support/redis_connection.hpp"
#include "support/socket.hpp"
#include "support/temporary_directory.hpp"

#include <memory>
#include <string>

namespace kvlease::test {

struct ServerSetup {
    /// Lines for its configuration file.
    std::string settings;
    bool isSentinel = false;
    /// If not empty, it is a cluster node with this `nodes.conf`.
    std::string clusterNodes;
};

/// A throw-away server with a loopback port and a directory of its own. The program is
/// `$KVLEASE_REDIS_SERVER`, or `redis-server`.
class RedisServer {
public:
    explicit RedisServer(const Endpoint& endpoint = {}) : RedisServer{Socket::reserve(endpoint), {}} {}
    RedisServer(Socket reservedPort, ServerSetup setup);

    [[nodiscard]] Endpoint endpoint() const { return port_.endpoint(); }
    /// Valid until the next `start`.
    [[nodiscard]] RedisConnection& admin() { return *admin_; }

    /// Replaces `admin()`, after something has closed it.
    void reconnect() { admin_ = std::make_unique<RedisConnection>(endpoint()); }
    void configure(const std::string& setting, const std::string& value);
    void replicate(const Endpoint& master);
    /// Returns once `count` replicas have all of this master's writes. `spareKey` is briefly written.
    void awaitReplicas(int count, const std::string& spareKey = "in-sync");

    [[nodiscard]] bool isRunning() const { return process_ != nullptr; }
    /// Kills the server if it runs, and starts an empty one on the same port.
    void start();
    /// Likewise, but it keeps its append-only file and its view of the cluster, and has `moreSettings` this once.
    void restart(const std::string& moreSettings);
    void kill() { process_.reset(); }
    /// While paused, the kernel still accepts connections and requests on the server's behalf.
    void pause() { process_->pause(); }
    void resume() { process_->resume(); }

private:
    Socket port_;
    ServerSetup setup_;
    TemporaryDirectory directory_;
    std::unique_ptr<ChildProcess> process_;
    std::unique_ptr<RedisConnection> admin_;
};

}  // namespace kvlease::test
