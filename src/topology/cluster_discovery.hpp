#pragma once

#include "net/probe.hpp"
#include "topology/discovery.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace kvlease::detail {

/// Reads the slot map from one node at a time. It stays with a node that answers, and goes round all known nodes and
/// the listed ones while there is trouble, never waiting for one that is silent.
class ClusterDiscovery final : public PollingDiscovery {
public:
    ClusterDiscovery(const NetContext& context, Listener& listener, const ClusterServersConfig& config,
                     std::vector<Address> listed);

private:
    void poll() override;
    void askNext(bool moveOn);
    void onAnswer(const Address& asked, std::uint64_t question, Failure failure, const std::vector<Reply>& replies);
    [[nodiscard]] Failure readLayout(const Address& asked, const std::vector<Reply>& replies, Layout& layout);
    void learnNodes(const Layout& layout, const Address& asked);

    const ClusterServersConfig& config_;
    const std::vector<Address> listed_;
    std::vector<Address> candidates_;
    std::size_t cursor_ = 0;
    std::map<Address, std::unique_ptr<Probe>> probes_;
    /// Numbered, so that a slow answer cannot undo a newer one.
    std::uint64_t lastQuestion_ = 0;
    std::uint64_t adoptedQuestion_ = 0;
    std::size_t failuresInARow_ = 0;
    Failure mostTellingFailure_;
    /// Settled by the first layout, as it is in Java.
    std::optional<bool> usesShardedChannels_;
};

}  // namespace kvlease::detail
