#include "topology/sentinel_discovery.hpp"

#include "core/text.hpp"
#include "protocol/server_error.hpp"
#include "topology/configured_servers.hpp"
#include "topology/sentinel_replies.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace kvlease::detail {

namespace {

constexpr Span gatherTime = std::chrono::milliseconds{250};

Failure checkRole(const Address& address, const Reply& reply) {
    // Where ROLE is disabled the sentinels' word must do; a replica would still refuse every lock script.
    if (reply.type == Reply::Type::error) {
        const Failure failure = classifyServerError(reply.text);
        return failure.code == errc::unavailable ? failure : Failure{};
    }
    if (!reply.elements.empty() && reply.elements.front().text == "master") return {};
    return {errc::unavailable, "the sentinels name " + address.toString() + ", which says that it is not a master"};
}

}  // namespace

SentinelDiscovery::SentinelDiscovery(const NetContext& context, Listener& listener, const SentinelServersConfig& config,
                                     const std::vector<Address>& listed)
    : PollingDiscovery{context, listener, config.scanInterval},
      config_{config},
      dataNodesUseTls_{config.dataNodesUseTls.value_or(listed.front().tls)} {
    for (const Address& address : listed) sentinels_[address].isListed = true;
}

// Asking

void SentinelDiscovery::poll() {
    std::set<Address> named;
    for (const auto& [address, sentinel] : sentinels_) {
        if (sentinel.view) named.insert(sentinel.view->otherSentinels.begin(), sentinel.view->otherSentinels.end());
    }
    for (const Address& address : named) sentinels_.try_emplace(address);
    // A discovered sentinel is forgotten once it fails and the others no longer vouch for it.
    if (bestView() != nullptr) {
        std::erase_if(sentinels_, [&](const Entry& entry) {
            return !entry.second.isListed && entry.second.failure && !named.contains(entry.first);
        });
    }

    rejected_.clear();
    for (Entry& entry : sentinels_) ask(entry);
}

NodeSpec SentinelDiscovery::specOf(const Entry& entry) const {
    NodeSpec spec = dataNodeSpec(context().config, entry.first);
    spec.login.database = 0;
    if (!entry.second.needsDataLogin) {
        spec.login.username = config_.sentinelPassword.empty() ? "" : config_.sentinelUsername;
        spec.login.password = config_.sentinelPassword;
        spec.resolvesCredentials = false;
    }
    return spec;
}

void SentinelDiscovery::ask(Entry& entry) {
    std::unique_ptr<Probe>& probe = entry.second.questions;
    if (!probe) probe = std::make_unique<Probe>(context(), specOf(entry));
    if (probe->isBusy()) return;
    std::vector<Words> commands;
    // In this order, so that the address is at least as new as the epoch.
    for (const std::string_view question : {"MASTER", "GET-MASTER-ADDR-BY-NAME", "REPLICAS", "SENTINELS"}) {
        commands.push_back(Words{}.add("SENTINEL").add(question).add(config_.masterName));
    }
    probe->ask(commands, [this, &entry](const Failure& failure, const std::vector<Reply>& replies) {
        onAnswer(entry, failure, replies);
    });
}

/// An event is only a hint to ask again, so a sentinel that refuses the subscription costs time and nothing else.
void SentinelDiscovery::listen(Entry& entry) {
    std::unique_ptr<Probe>& probe = entry.second.events;
    if (probe && probe->isConnected()) return;
    probe = std::make_unique<Probe>(context(), specOf(entry), [this] { refreshSoon(); });
    probe->ask({Words{}.add("SUBSCRIBE").add("+promoted-slave"), Words{}.add("SUBSCRIBE").add("+switch-master")},
               [](const Failure& /*failure*/, const std::vector<Reply>& /*replies*/) {});
}

void SentinelDiscovery::onAnswer(Entry& entry, const Failure& failure, const std::vector<Reply>& replies) {
    Sentinel& sentinel = entry.second;
    if (failure.code == errc::authenticationFailed && config_.sentinelPassword.empty() &&
        !std::exchange(sentinel.needsDataLogin, true)) {
        sentinel.questions = nullptr;
        ask(entry);
        return;
    }
    sentinel.view.reset();
    sentinel.failure = failure ? failure : readView(entry, replies);
    if (sentinel.view) listen(entry);
    decide();
}

Failure SentinelDiscovery::readView(Entry& entry, const std::vector<Reply>& replies) const {
    if (replies[1].type == Reply::Type::error) {
        Failure failure = classifyServerError(replies[1].text);
        failure.cause = entry.first.toString() + " refuses SENTINEL: " + failure.cause;
        return failure;
    }
    const std::optional<Address> master = readMasterAddress(replies[1]);
    if (!master) return {errc::invalidConfig, "unknown master"};

    View view{.shard = {.master = reachable(*master, dataNodesUseTls_)}, .epoch = readConfigEpoch(replies[0])};
    for (Address& replica : readHealthyInstances(replies[2])) {
        if (replica != *master) view.shard.replicas.push_back(reachable(std::move(replica), dataNodesUseTls_));
    }
    if (config_.sentinelsDiscovery) {
        for (Address& other : readHealthyInstances(replies[3])) {
            view.otherSentinels.push_back(reachable(std::move(other), entry.first.tls));
        }
    }
    entry.second.view = std::move(view);
    return {};
}

Address SentinelDiscovery::reachable(Address announced, bool tls) const {
    announced.tls = tls;
    return applyNat(config_.natMapper, std::move(announced));
}

// Deciding

void SentinelDiscovery::decide() {
    const View* const best = bestView();
    if (best == nullptr) {
        if (!isAnyBusy() || !rejected_.empty()) reportFailure();
        return;
    }
    const TimePoint now = context().monitor.now();
    gatherUntil_ = std::min(gatherUntil_, now + gatherTime);
    if (!current_ && isAnyBusy() && now < gatherUntil_) {
        context().monitor.schedule(gatherTimer_, gatherUntil_);
    } else if (current_ && best->shard.master == current_->shard.master) {
        adopt(*best);
    } else if (outweighsCurrent(*best)) {
        confirm(*best);
    }
}

/// Never one with an older epoch than some other sentinel has: its master may be a deposed one that still answers.
const SentinelDiscovery::View* SentinelDiscovery::bestView() const {
    std::int64_t newest = 0;
    for (const auto& [address, sentinel] : sentinels_)
        newest = std::max(newest, sentinel.view ? sentinel.view->epoch : 0);

    const auto rank = [&, trouble = listener().isInTrouble()](const View& view) {
        const bool isCurrent = current_ && view.shard.master == current_->shard.master;
        return std::tuple{votesFor(view.shard.master), isCurrent != trouble};
    };
    const View* best = nullptr;
    for (const auto& [address, sentinel] : sentinels_) {
        if (!sentinel.view || sentinel.view->epoch < newest || rejected_.contains(sentinel.view->shard.master))
            continue;
        if (best == nullptr || rank(*sentinel.view) > rank(*best)) best = &*sentinel.view;
    }
    return best;
}

std::size_t SentinelDiscovery::votesFor(const Address& master) const {
    return static_cast<std::size_t>(std::ranges::count_if(sentinels_, [&](const Entry& entry) {
        return entry.second.view && entry.second.view->shard.master == master;
    }));
}

/// A majority wins even with a lower epoch, because sentinels that were set up afresh start again from 0.
bool SentinelDiscovery::outweighsCurrent(const View& view) const {
    return !current_ || view.epoch > current_->epoch || 2 * votesFor(view.shard.master) > sentinels_.size() ||
           (view.epoch == current_->epoch && listener().isInTrouble());
}

void SentinelDiscovery::confirm(const View& view) {
    if (roleProbe_ && candidate_ == view.shard.master) return;
    candidate_ = view.shard.master;
    roleProbe_ = std::make_unique<Probe>(context(), dataNodeSpec(context().config, candidate_));
    roleProbe_->ask({Words{}.add("ROLE")}, [this, view](const Failure& failure, const std::vector<Reply>& replies) {
        roleProbe_ = nullptr;
        rejection_ = failure ? failure : checkRole(candidate_, replies.front());
        if (!rejection_) {
            adopt(view);
            return;
        }
        rejected_.insert(candidate_);
        decide();
    });
}

void SentinelDiscovery::adopt(const View& view) {
    const bool sameMaster = current_ && current_->shard.master == view.shard.master;
    const std::int64_t epoch = sameMaster ? std::max(current_->epoch, view.epoch) : view.epoch;
    current_ = view;
    current_->epoch = epoch;
    listener().onLayout({.shards = {view.shard}});
}

void SentinelDiscovery::reportFailure() const {
    if (!rejected_.empty()) {
        listener().onDiscoveryFailed(rejection_);
        return;
    }
    // A sentinel that answered says more than one that did not.
    const Failure* telling = &sentinels_.begin()->second.failure;
    for (const auto& [address, sentinel] : sentinels_) {
        if (sentinel.failure && (!*telling || telling->code == errc::notSent)) telling = &sentinel.failure;
    }
    if (telling->code == errc::invalidConfig) {
        listener().onDiscoveryFailed(
            {errc::invalidConfig, "unknown master: no sentinel monitors " + quote(config_.masterName)});
    } else {
        listener().onDiscoveryFailed({telling->code, "no sentinel is reachable: " + telling->cause});
    }
}

bool SentinelDiscovery::isAnyBusy() const {
    return std::ranges::any_of(
        sentinels_, [](const Entry& entry) { return entry.second.questions && entry.second.questions->isBusy(); });
}

}  // namespace kvlease::detail
