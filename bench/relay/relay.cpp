#include "relay/relay.hpp"

#include <poll.h>

#include <algorithm>
#include <exception>
#include <iostream>

namespace kvlease::bench {

void Relay::run(const std::stop_token& stop, const Observer& observer) {
    std::vector<pollfd> watched;
    while (!stop.stop_requested()) {
        const timespec wait{.tv_sec = 0, .tv_nsec = sendDueReplies().count()};
        std::erase_if(links_, [](const SharedLink& link) { return !link->isOpen; });
        watched.clear();
        for (const SharedLink& link : links_) {
            watched.push_back({link->client.descriptor(), POLLIN, 0});
            watched.push_back({link->server.descriptor(), POLLIN, 0});
        }
        watched.push_back({listener_.descriptor(), POLLIN, 0});
        if (ppoll(watched.data(), watched.size(), &wait, nullptr) <= 0) continue;

        for (std::size_t index = 0; index < links_.size(); ++index) {
            if (watched[2 * index].revents != 0) pass(links_[index], Direction::request, observer);
            if (watched[2 * index + 1].revents != 0) pass(links_[index], Direction::reply, observer);
        }
        if (watched.back().revents != 0) accept();
    }
}

void Relay::accept() {
    try {
        Socket client = listener_.accept();
        links_.push_back(std::make_shared<Link>(Link{std::move(client), Socket::connectedTo(server_)}));
    } catch (const std::exception& failure) {
        std::cerr << failure.what() << '\n';  // and the client finds its connection closed
    }
}

void Relay::pass(const SharedLink& link, Direction direction, const Observer& observer) {
    const Socket& source = direction == Direction::request ? link->client : link->server;
    const std::string_view bytes{buffer_.data(), source.receive(buffer_)};
    if (bytes.empty()) {
        link->isOpen = false;
        return;
    }
    if (observer) observer(link, direction, bytes);
    if (direction == Direction::reply) {
        held_.push_back({std::chrono::steady_clock::now() + delay_, link, std::string{bytes}});
    } else if (!link->server.send(bytes)) {
        link->isOpen = false;
    }
}

std::chrono::nanoseconds Relay::sendDueReplies() {
    constexpr std::chrono::nanoseconds stopCheckInterval = std::chrono::milliseconds{5};
    for (; !held_.empty(); held_.pop_front()) {
        const HeldReply& reply = held_.front();
        const std::chrono::nanoseconds left = reply.due - std::chrono::steady_clock::now();
        if (left.count() > 0) return std::min(left, stopCheckInterval);
        if (!reply.link->client.send(reply.bytes)) reply.link->isOpen = false;
    }
    return stopCheckInterval;
}

}  // namespace kvlease::bench
