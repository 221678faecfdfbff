#include "support/redis_connection.hpp"

#include <hiredis/hiredis.h>

#include <span>
#include <sstream>
#include <stdexcept>

namespace kvlease::test {

std::vector<std::string> flatten(const redisReply& reply) {  // NOLINT(misc-no-recursion)
    if (reply.type == REDIS_REPLY_NIL) return {};
    if (reply.type == REDIS_REPLY_INTEGER) return {std::to_string(reply.integer)};
    if (reply.type != REDIS_REPLY_ARRAY) return {std::string{reply.str, reply.len}};
    std::vector<std::string> words;
    for (const redisReply* element : std::span{reply.element, reply.elements}) {
        for (std::string& word : flatten(*element)) words.push_back(std::move(word));
    }
    return words;
}

RedisConnection::RedisConnection(const Endpoint& endpoint) : context_{nullptr, redisFree} {
    Socket socket = Socket::connect(endpoint);
    if (!socket) throw std::runtime_error{"cannot connect to " + endpoint.text()};
    context_.reset(redisConnectFd(socket.release()));
}

std::vector<std::string> RedisConnection::run(const Command& command) {
    std::vector<const char*> words;
    std::vector<std::size_t> sizes;
    for (const std::string& word : command) {
        words.push_back(word.data());
        sizes.push_back(word.size());
    }
    void* const raw = redisCommandArgv(context_.get(), static_cast<int>(words.size()), words.data(), sizes.data());
    const std::unique_ptr<redisReply, void (*)(void*)> reply{static_cast<redisReply*>(raw), freeReplyObject};
    if (!reply) throw std::runtime_error{command.front() + ": " + std::data(context_->errstr)};
    if (reply->type == REDIS_REPLY_ERROR) throw std::runtime_error{command.front() + ": " + reply->str};
    return flatten(*reply);
}

std::int64_t RedisConnection::number(const Command& command) { return std::stoll(run(command).at(0)); }

std::int64_t RedisConnection::callsOf(std::string_view command) {
    return statistic({"INFO", "commandstats"}, "cmdstat_" + std::string{command} + ":calls=");
}

std::int64_t RedisConnection::errorsOf(std::string_view kind) {
    return statistic({"INFO", "errorstats"}, "errorstat_" + std::string{kind} + ":count=");
}

std::int64_t RedisConnection::statistic(const Command& command, const std::string& label) {
    const std::string statistics = run(command).at(0);
    const std::size_t at = statistics.find(label);
    return at == std::string::npos ? 0 : std::stoll(statistics.substr(at + label.size()));
}

std::vector<std::string> RedisConnection::otherClients() {
    const std::string self = "id=" + run({"CLIENT", "ID"}).at(0) + " ";
    std::istringstream list{run({"CLIENT", "LIST"}).at(0)};
    std::vector<std::string> others;
    for (std::string line; std::getline(list, line);) {
        const auto has = [&](std::string_view text) { return line.find(text) != std::string::npos; };
        const bool isServer = has(" flags=S") || has(" flags=M") || has(" name=sentinel-") || has(" cmd=restore");
        if (!line.starts_with(self) && !isServer) others.push_back(line);
    }
    return others;
}

}  // namespace kvlease::test
