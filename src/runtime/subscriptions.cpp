#include "runtime/subscriptions.hpp"

#include "core/text.hpp"

namespace kvlease::detail {

class Subscriptions::Change final : public Call {
public:
    Change(Subscriptions& owner, Entry& entry, bool subscribe)
        : Call{Request::command(Resend::harmless, commandName(subscribe, entry.second.isSharded), entry.first),
               Traffic::subscription},
          owner_{owner},
          entry_{entry},
          subscribe_{subscribe} {
        request.keys.add(entry.first);
        if (subscribe) return;
        onlyNode = entry.second.node;
        answeredByPush = entry.second.isSharded;
    }

private:
    static std::string_view commandName(bool subscribe, bool sharded) noexcept {
        if (sharded) return subscribe ? "SSUBSCRIBE" : "SUNSUBSCRIBE";
        return subscribe ? "SUBSCRIBE" : "UNSUBSCRIBE";
    }

    void settle(State state) {
        entry_.second.node = progress.node;
        owner_.settle(entry_, state);
    }

    void onReply(Reply /*reply*/) override { settle(subscribe_ ? State::on : State::off); }

    /// Unless its server refused it, an UNSUBSCRIBE either runs, or its connection goes and takes the subscription
    /// along.
    bool keepTrying(const Failure& failure) override {
        const bool goesOn =
            subscribe_ ? isWanted() : failure.code == errc::unavailable && progress.node != NodeId::none;
        if (goesOn) tellListeners(failure, false);  // those who came since an UNSUBSCRIBE wait for it too
        return goesOn;
    }

    void onFailure(const Failure& failure) override {
        if (!isWanted()) {
            settle(subscribe_ && progress.mayHaveRun ? State::on : State::off);
            return;
        }
        if (failure.code != errc::closed) {
            owner_.log_.warnOnce(
                "cannot subscribe to channel {}, so listeners hear nothing and waiters poll instead: {}",
                quote(entry_.first), failure.cause);
        }
        tellListeners(failure, true);
        settle(State::refused);
    }

    void tellListeners(const Failure& failure, bool isFinal) {
        for (ChannelListener& listener : entry_.second.listeners) listener.onSubscribeFailed(failure, isFinal);
    }

    [[nodiscard]] bool isWanted() const noexcept { return subscribe_ && !entry_.second.listeners.empty(); }

    Subscriptions& owner_;
    Entry& entry_;
    const bool subscribe_;
};

void Subscriptions::add(const std::string& channel, ChannelListener& listener, Form form) {
    const auto [entry, isNew] = channels_.try_emplace(channel);
    if (isNew) entry->second.isSharded = form != Form::plain && router_.usesShardedChannels();
    if (entry->second.state == State::refused && form == Form::plain) entry->second.state = State::off;
    entry->second.listeners.push_back(listener);
    reconcile(*entry);
}

void Subscriptions::remove(const std::string& channel, ChannelListener& listener) {
    listener.unlink();
    reconcile(*channels_.find(channel));
}

bool Subscriptions::isActive(const std::string& channel) const {
    const auto found = channels_.find(channel);
    return found != channels_.end() && found->second.state == State::on && !found->second.changing;
}

/// May erase the entry.
void Subscriptions::reconcile(Entry& entry) {
    Channel& channel = entry.second;
    if (channel.changing) return;
    const bool wanted = !channel.listeners.empty();
    if (channel.state == (wanted ? State::off : State::on)) {
        channel.changing = true;
        router_.send(std::make_shared<Change>(*this, entry, wanted));
    } else if (!wanted) {
        channels_.erase(channels_.find(entry.first));
    }
}

void Subscriptions::settle(Entry& entry, State state) {
    Channel& channel = entry.second;
    const bool wasActive = channel.state == State::on && !channel.changing;
    channel.changing = false;
    channel.state = state;
    if (wasActive || state == State::on) {
        for (ChannelListener& listener : channel.listeners) listener.onSubscriptionChanged();
    }
    reconcile(entry);
}

void Subscriptions::onMessage(std::string_view channel, std::string_view payload) {
    const auto found = channels_.find(std::string{channel});
    if (found == channels_.end()) return;
    for (ChannelListener& listener : found->second.listeners) listener.onMessage(payload);
}

void Subscriptions::onSubscriptionsLost(NodeId node, std::optional<std::string_view> channel) {
    auto [next, end] =
        channel ? channels_.equal_range(std::string{*channel}) : std::pair{channels_.begin(), channels_.end()};
    while (next != end) {
        Entry& entry = *next++;
        if (!entry.second.changing && entry.second.node == node) settle(entry, State::off);
    }
}

}  // namespace kvlease::detail
