#include "support/mock_server.hpp"

#include <hiredis/hiredis.h>

#include <memory>
#include <vector>

namespace kvlease::test {
namespace {

constexpr std::chrono::milliseconds stopCheckInterval{10};

}  // namespace

MockServer::MockServer() : thread_{[this](const std::stop_token& stop) { acceptClients(stop); }} {}

void MockServer::replyOnce(const std::string& verb, std::string bytes) {
    const std::scoped_lock guard{mutex_};
    scripted_[verb].push_back(std::move(bytes));
}

void MockServer::replyAlways(const std::string& verb, std::string bytes) {
    const std::scoped_lock guard{mutex_};
    usual_[verb] = std::move(bytes);
}

std::int64_t MockServer::timesAsked(const std::string& verb) {
    const std::scoped_lock guard{mutex_};
    return timesAsked_[verb];
}

void MockServer::acceptClients(const std::stop_token& stop) {
    std::vector<std::jthread> connections;
    while (!stop.stop_requested()) {
        if (!listener_.isReadable(stopCheckInterval)) continue;
        connections.emplace_back([this, stop, client = listener_.accept()] { serve(client, stop); });
    }
}

void MockServer::serve(const Socket& client, const std::stop_token& stop) {
    const std::unique_ptr<redisReader, void (*)(redisReader*)> reader{redisReaderCreate(), redisReaderFree};
    while (!stop.stop_requested()) {
        if (!client.isReadable(stopCheckInterval)) continue;
        const std::string bytes = client.receive();
        if (bytes.empty()) {
            ++connectionsClosed_;
            return;
        }
        redisReaderFeed(reader.get(), bytes.data(), bytes.size());
        void* request = nullptr;
        while (redisReaderGetReply(reader.get(), &request) == REDIS_OK && request != nullptr) {
            const Command command = flatten(*static_cast<redisReply*>(request));
            freeReplyObject(request);
            client.send(replyTo(command.at(0)));
        }
    }
}

std::string MockServer::replyTo(const std::string& verb) {
    const std::scoped_lock guard{mutex_};
    ++timesAsked_[verb];
    if (std::deque<std::string>& replies = scripted_[verb]; !replies.empty()) {
        std::string reply = std::move(replies.front());
        replies.pop_front();
        return reply;
    }
    return usual_.contains(verb) ? usual_.at(verb) : "+OK\r\n";
}

}  // namespace kvlease::test
