#pragma once

#include "net/probe.hpp"
#include "topology/discovery.hpp"

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

namespace kvlease::detail {

/// Asks all sentinels at once, so that a dead one delays nothing, and listens to their events. It follows those with
/// the newest configuration, once the master that they name confirms its role.
class SentinelDiscovery final : public PollingDiscovery {
public:
    SentinelDiscovery(const NetContext& context, Listener& listener, const SentinelServersConfig& config,
                      const std::vector<Address>& listed);

private:
    /// One sentinel's last answer.
    struct View {
        Shard shard;
        std::int64_t epoch = 0;
        std::vector<Address> otherSentinels;
    };

    struct Sentinel {
        bool isListed = false;
        bool needsDataLogin = false;
        std::unique_ptr<Probe> questions;
        std::unique_ptr<Probe> events;
        std::optional<View> view;
        Failure failure;
    };

    using Entry = std::pair<const Address, Sentinel>;

    void poll() override;
    void ask(Entry& entry);
    void listen(Entry& entry);
    [[nodiscard]] NodeSpec specOf(const Entry& entry) const;
    void onAnswer(Entry& entry, const Failure& failure, const std::vector<Reply>& replies);
    [[nodiscard]] Failure readView(Entry& entry, const std::vector<Reply>& replies) const;
    [[nodiscard]] Address reachable(Address announced, bool tls) const;

    void decide();
    [[nodiscard]] const View* bestView() const;
    [[nodiscard]] std::size_t votesFor(const Address& master) const;
    [[nodiscard]] bool outweighsCurrent(const View& view) const;
    void confirm(const View& view);
    void adopt(const View& view);
    void reportFailure() const;
    [[nodiscard]] bool isAnyBusy() const;

    const SentinelServersConfig& config_;
    const bool dataNodesUseTls_;
    std::map<Address, Sentinel> sentinels_;
    std::optional<View> current_;
    /// Before the first master is chosen, slower sentinels get a moment to contradict the first that answers.
    Timer gatherTimer_{[this] { decide(); }};
    TimePoint gatherUntil_ = never;

    /// The ROLE question that is under way.
    std::unique_ptr<Probe> roleProbe_;
    Address candidate_;
    /// The named masters that have failed it since the last poll.
    std::set<Address> rejected_;
    Failure rejection_;
};

}  // namespace kvlease::detail
