#pragma once

#include "unit/fake_client.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kvlease::detail::test {

/// The network between fake clients and a model of the server. Requests run, and replies arrive, in any order.
class ModelWire {
public:
    /// Given how long ago the request was sent. It answers nothing while the request blocks.
    using Server = std::function<std::optional<Reply>(const Call& call, Span age)>;

    explicit ModelWire(Server server) : server_{std::move(server)} {}

    [[nodiscard]] std::size_t size() const noexcept { return packets_.size(); }
    void advance(Span span) noexcept { elapsed_ += span; }

    void transmitAll(FakeClient& client);
    /// Runs the request, or, if that has happened, delivers its reply. False if it is blocked.
    bool move(std::size_t index);

    [[nodiscard]] std::vector<FakeClient*> listenersOf(std::string_view channel) const;
    [[nodiscard]] bool hasListeners() const noexcept { return !listening_.empty(); }
    void forgetSubscriptions(const FakeClient& client);

    /// Fails `call` in one of the ways that it can fail at its stage.
    void afflict(FakeClient& client, Call& call, std::mt19937& random);

private:
    /// One attempt. It can run after its sender has given it up.
    struct Packet {
        FakeClient* client;
        std::shared_ptr<Call> call;
        std::uint32_t attempt;
        Span sentAt;
        std::optional<Reply> reply;

        [[nodiscard]] bool isAwaited() const { return call->progress.attempt == attempt; }
    };

    void run(Packet& packet);
    [[nodiscard]] bool hasGranted(const Call& call) const;
    void breakSubscriberConnection(FakeClient& client);

    Server server_;
    std::vector<Packet> packets_;
    std::set<std::pair<FakeClient*, std::string>> listening_;
    Span elapsed_{};
};

}  // namespace kvlease::detail::test
