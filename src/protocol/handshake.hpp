#pragma once

#include "core/log.hpp"

#include <kvlease/detail/failure.hpp>
#include <kvlease/detail/reply.hpp>

#include <cstdint>
#include <deque>
#include <string>

namespace kvlease::detail {

struct Login {
    std::string username;
    std::string password;
    int database = 0;
    std::string clientName;
    /// Without READONLY, a cluster's replica redirects every read.
    bool readsFromClusterReplica = false;
    /// A deposed master comes back as a replica, perhaps an empty one, and would still answer reads.
    bool needsMaster = false;
};

/// The commands that open a connection, sent in one write. Nothing else is sent until they have all succeeded.
class Handshake {
public:
    void write(const Login& login, std::string& output);

    /// A failure means that the connection is of no use.
    [[nodiscard]] Failure read(const Reply& reply, const Log& log);

    [[nodiscard]] bool isDone() const noexcept { return steps_.empty(); }

private:
    enum class Step : std::uint8_t { authenticate, selectDatabase, setName, allowReads, checkRole, ping };

    std::deque<Step> steps_;
};

}  // namespace kvlease::detail
