#include "topology/node_map.hpp"

#include "topology/configured_servers.hpp"

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <utility>

namespace kvlease::detail {

namespace {

constexpr Span redirectTargetLifetime = std::chrono::seconds{10};

ReplicatedServersConfig settingsOf(const SingleServerConfig& single) {
    return {.masterConnectionPoolSize = single.connectionPoolSize,
            .masterConnectionMinimumIdleSize = single.connectionMinimumIdleSize};
}

ReplicatedServersConfig settingsOf(const ReplicatedServersConfig& replicated) { return replicated; }

}  // namespace

NodeMap::NodeMap(const NetContext& context, CallSink& sink, Node::Observer& observer)
    : context_{context},
      sink_{sink},
      observer_{observer},
      settings_{std::visit([](const auto& servers) { return settingsOf(servers); }, context.config.servers)} {}

NodeMap::Member& NodeMap::member(const Address& address, Role role) {
    Member& member = members_[{address, role}];
    if (member.node) return member;

    NodeSpec spec = dataNodeSpec(context_.config, address);
    spec.sink = &sink_;
    if (role == Role::master) {
        // A cluster's replica redirects, and a single server may be a replica on purpose.
        spec.login.needsMaster = std::holds_alternative<SentinelServersConfig>(context_.config.servers) ||
                                 std::holds_alternative<MasterSlaveServersConfig>(context_.config.servers);
        spec.replicas = std::make_shared<ReplicaCheck>(context_.config, context_.log);
        spec.poolSize = settings_.masterConnectionPoolSize;
        spec.minimumIdle = settings_.masterConnectionMinimumIdleSize;
    } else {
        spec.login.readsFromClusterReplica = std::holds_alternative<ClusterServersConfig>(context_.config.servers);
        spec.poolSize = settings_.slaveConnectionPoolSize;
        spec.minimumIdle = settings_.slaveConnectionMinimumIdleSize;
    }
    member.node = std::make_unique<Node>(context_, NodeId{++lastId_}, std::move(spec), observer_);
    member.node->open();
    return member;
}

NodeMap::Member& NodeMap::carryOver(Members& previous, const Address& address, Role role) {
    members_.insert(previous.extract({address, role}));
    return member(address, role);
}

void NodeMap::assignSlots(Member& master, SlotRange range) {
    slotOwners_.resize(std::max<std::size_t>(slotOwners_.size(), range.last + 1U));
    std::fill(slotOwners_.begin() + range.first, slotOwners_.begin() + range.last + 1, &master);
}

bool NodeMap::apply(const Layout& layout) {
    Members previous = std::exchange(members_, {});
    for (auto& [key, member] : previous) member.replicas.clear();
    slotOwners_.clear();

    bool masterReplaced = false;
    for (const Shard& shard : layout.shards) {
        Member& master = carryOver(previous, shard.master, Role::master);
        masterReplaced = masterReplaced || (!master.masterId.empty() && master.masterId != shard.masterId);
        master.masterId = shard.masterId;
        master.keptUntil = longAgo;
        for (const SlotRange& range : shard.slots) assignSlots(master, range);
        if (settings_.readMode == ReadMode::master) continue;
        for (const Address& replica : shard.replicas)
            master.replicas.push_back(&carryOver(previous, replica, Role::replica));
    }
    for (auto next = previous.begin(); next != previous.end();) {
        const auto entry = next++;
        if (context_.monitor.now() < entry->second.keptUntil) members_.insert(previous.extract(entry));
    }

    // Last, because closing a server sends its calls and subscriptions elsewhere.
    for (const auto& [key, member] : previous) {
        masterReplaced = masterReplaced || key.second == Role::master;
        member.node->close({errc::notSent, key.first.toString() + " has left its place in the deployment"});
    }
    return masterReplaced;
}

void NodeMap::moveSlot(std::uint16_t slot, const Address& master) {
    assignSlots(member(master, Role::master), {slot, slot});
}

Node& NodeMap::redirectTarget(const Address& master) {
    Member& target = member(master, Role::master);
    if (target.masterId.empty()) target.keptUntil = context_.monitor.now() + redirectTargetLifetime;
    return *target.node;
}

void NodeMap::close(const Failure& failure) {
    slotOwners_.clear();
    for (const auto& [key, member] : std::exchange(members_, {})) member.node->close(failure);
}

Node* NodeMap::masterOf(std::uint16_t slot) const noexcept {
    return slot < slotOwners_.size() && slotOwners_[slot] != nullptr ? slotOwners_[slot]->node.get() : nullptr;
}

Node* NodeMap::anyMaster() const noexcept { return slotOwners_.empty() ? nullptr : slotOwners_.back()->node.get(); }

Node* NodeMap::readerOf(std::uint16_t slot) {
    Node* const masterNode = masterOf(slot);
    if (masterNode == nullptr) return nullptr;
    Member& master = *slotOwners_[slot];
    boost::container::small_vector<Node*, 8> usable;
    for (const Member* replica : master.replicas) {
        if (replica->node->isReachable() && context_.monitor.now() >= replica->suspendedUntil) {
            usable.push_back(replica->node.get());
        }
    }
    if (usable.empty() || (settings_.readMode == ReadMode::masterSlave && masterNode->isReachable())) {
        usable.push_back(masterNode);
    }
    const std::size_t pick = settings_.loadBalancer == LoadBalancer::random ? random_() : master.reads++;
    return usable[pick % usable.size()];
}

Node* NodeMap::find(NodeId id) const noexcept {
    const auto found = std::ranges::find_if(members_, [&](const auto& entry) { return entry.second.node->id() == id; });
    return found == members_.end() ? nullptr : found->second.node.get();
}

bool NodeMap::suspendReplica(NodeId id) {
    for (auto& [key, member] : members_) {
        if (key.second != Role::replica || member.node->id() != id) continue;
        member.suspendedUntil = context_.monitor.now() + settings_.failedSlaveReconnectionInterval;
        return true;
    }
    return false;
}

bool NodeMap::allMastersReachable() const noexcept {
    return std::ranges::all_of(members_, [](const auto& entry) {
        return entry.first.second == Role::replica || entry.second.node->isReachable();
    });
}

}  // namespace kvlease::detail
