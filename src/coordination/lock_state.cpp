#include <kvlease/lock.hpp>

#include "core/text.hpp"

#include <unordered_set>

namespace kvlease::detail {

LockState DecodeLockState::operator()(Outcome& outcome) const {
    std::vector<Reply>& parts = outcome.reply.elements;
    if (parts.size() != 4) throw Error{errc::protocolError, "a lock's state has an unexpected shape"};
    LockState state{.remainTimeToLive = DecodeTimeToLive::from(parts[0]), .waitingClients = parts[1].integer};
    for (Reply& field : parts[2].elements) {
        if (field.text != "mode") state.owners.push_back(std::move(field.text));
    }
    std::unordered_set<std::string_view> queuedClients;
    for (const Reply& waiter : parts[3].elements) {
        state.queue.push_back(waiter.text);
        queuedClients.insert(splitOnce(waiter.text, ":").first);
    }
    state.waitingClients += std::ssize(queuedClients);
    return state;
}

}  // namespace kvlease::detail
