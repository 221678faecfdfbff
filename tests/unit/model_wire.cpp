#include "unit/model_wire.hpp"

#include <algorithm>

namespace kvlease::detail::test {

void ModelWire::transmitAll(FakeClient& client) {
    for (const auto& call : client.router().calls()) {
        if (call->progress.stage == Call::Stage::sent) continue;
        client.router().transmit(*call);
        packets_.push_back({&client, call, call->progress.attempt, elapsed_});
    }
}

bool ModelWire::move(std::size_t index) {
    if (!packets_[index].reply) {
        run(packets_[index]);
        return packets_[index].reply.has_value();
    }
    const Packet packet = std::move(packets_[index]);
    packets_.erase(packets_.begin() + static_cast<std::ptrdiff_t>(index));
    if (packet.isAwaited()) packet.client->router().answer(*packet.call, *packet.reply);
    return true;
}

void ModelWire::run(Packet& packet) {
    const Call& call = *packet.call;
    // A connection keeps its order, so a change that was given up cannot overtake a later one.
    if (call.traffic == Traffic::subscription && packet.isAwaited()) {
        const std::pair subscription{packet.client, std::string{call.request.keys.front()}};
        listening_.erase(subscription);
        if (nameOf(call) == "SUBSCRIBE") listening_.insert(subscription);
    }
    packet.reply = server_(call, elapsed_ - packet.sentAt);
}

std::vector<FakeClient*> ModelWire::listenersOf(std::string_view channel) const {
    std::vector<FakeClient*> clients;
    for (const auto& [client, name] : listening_) {
        if (name == channel) clients.push_back(client);
    }
    return clients;
}

void ModelWire::forgetSubscriptions(const FakeClient& client) {
    std::erase_if(listening_, [&](const auto& entry) { return entry.first == &client; });
}

void ModelWire::afflict(FakeClient& client, Call& call, std::mt19937& random) {
    if (call.traffic == Traffic::subscription) {
        breakSubscriberConnection(client);
    } else if (call.progress.stage != Call::Stage::sent && random() % 4 == 0) {
        client.router().refuse(call, errc::outOfMemory);
    } else {
        client.router().interrupt(call, hasGranted(call) && random() % 2 == 0 ? errc::notReplicated : errc::notSent);
    }
}

bool ModelWire::hasGranted(const Call& call) const {
    return std::ranges::any_of(packets_, [&](const Packet& packet) {
        return packet.call.get() == &call && packet.isAwaited() && packet.reply &&
               call.request.isGrantedBy(*packet.reply);
    });
}

void ModelWire::breakSubscriberConnection(FakeClient& client) {
    forgetSubscriptions(client);
    client.router().dropSubscriptions();
    for (const auto& call : std::vector{client.router().calls()}) {
        if (call->traffic == Traffic::subscription) client.router().interrupt(*call);
    }
}

}  // namespace kvlease::detail::test
