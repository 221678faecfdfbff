#pragma once

#include "relay/relay.hpp"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kvlease::bench {

/// The bytes that crossed a relay during one cycle.
class Recording {
public:
    void add(const Relay::SharedLink& link, Relay::Direction direction, std::string_view bytes);

    /// Sends the requests again on the relay's sockets to the server, which must be idle. Throws unless the replies are
    /// the recorded ones; in short replies, the digits may differ. `buffer` is scratch space.
    void replay(std::vector<char>& buffer) const;

    /// Which connections were used, and which way, in order.
    using Outline = std::vector<std::pair<const Relay::Link*, Relay::Direction>>;
    [[nodiscard]] Outline outline() const;

private:
    struct Transfer {
        Relay::SharedLink link;
        Relay::Direction direction;
        std::string bytes;
    };

    std::vector<Transfer> transfers_;
};

}  // namespace kvlease::bench
