#include "floor/recording.hpp"

#include "harness/suite.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>

namespace kvlease::bench {
namespace {

constexpr std::size_t shortReplyBytes = 512;

std::string withoutDigits(std::string_view bytes) {
    std::string rest{bytes};
    std::erase_if(rest, [](char byte) { return byte >= '0' && byte <= '9'; });
    return rest;
}

void awaitReply(const Socket& server, std::string_view expected, std::vector<char>& buffer) {
    buffer.resize(std::max(buffer.size(), expected.size() + shortReplyBytes));
    const bool isShort = expected.size() <= shortReplyBytes;
    std::string_view received;
    do {
        const std::size_t size = server.receive(std::span{buffer}.subspan(received.size()));
        require(size > 0, "the server did not repeat its reply");
        received = {buffer.data(), received.size() + size};
    } while (isShort ? std::ranges::count(received, '\n') < std::ranges::count(expected, '\n')
                     : received.size() < expected.size());

    if (received == expected || (isShort && withoutDigits(received) == withoutDigits(expected))) return;
    throw std::runtime_error{"unexpected reply: " + std::string{received.substr(0, shortReplyBytes)}};
}

}  // namespace

void Recording::add(const Relay::SharedLink& link, Relay::Direction direction, std::string_view bytes) {
    // Its request went out before this recording began.
    if (direction != Relay::Direction::request &&
        std::ranges::find(transfers_, link, &Transfer::link) == transfers_.end())
        return;
    // Pieces that no transfer the other way lies between are one transfer.
    for (std::size_t index = transfers_.size(); index > 0 && transfers_[index - 1].direction == direction; --index) {
        if (transfers_[index - 1].link == link) {
            transfers_[index - 1].bytes += bytes;
            return;
        }
    }
    transfers_.push_back({link, direction, std::string{bytes}});
}

Recording::Outline Recording::outline() const {
    Outline steps;
    for (const Transfer& transfer : transfers_) steps.emplace_back(transfer.link.get(), transfer.direction);
    return steps;
}

void Recording::replay(std::vector<char>& buffer) const {
    for (const Transfer& transfer : transfers_) {
        if (transfer.direction == Relay::Direction::request) {
            require(transfer.link->server.send(transfer.bytes), "the server did not take the request");
        } else {
            awaitReply(transfer.link->server, transfer.bytes, buffer);
        }
    }
}

}  // namespace kvlease::bench
