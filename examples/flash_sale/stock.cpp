#include "stock.hpp"

#include <hiredis/hiredis.h>

#include <new>
#include <stdexcept>

namespace flash_sale {

namespace {

constexpr timeval timeout{.tv_sec = 3, .tv_usec = 0};

[[noreturn]] void fail(const std::string& cause) { throw std::runtime_error{"Redis: " + cause}; }

}  // namespace

Stock::Stock(const StockAddress& address)
    : connection_{redisConnectWithTimeout("127.0.0.1", address.port, timeout), redisFree}, key_{address.key} {
    if (!connection_) throw std::bad_alloc{};
    if (connection_->err != 0 || redisSetTimeout(connection_.get(), timeout) != REDIS_OK) fail(connection_->errstr);
}

template <class... Arguments>
int Stock::run(const char* format, Arguments... arguments) {
    const std::unique_ptr<redisReply, void (*)(void*)> reply{
        static_cast<redisReply*>(redisCommand(connection_.get(), format, key_.c_str(), arguments...)), freeReplyObject};
    if (!reply) fail(connection_->errstr);
    if (reply->type == REDIS_REPLY_ERROR) fail(reply->str);
    return reply->type == REDIS_REPLY_STRING ? std::stoi(reply->str) : static_cast<int>(reply->integer);
}

int Stock::left() { return run("HGET %s left"); }
void Stock::setLeft(int tickets) { run("HSET %s left %d", tickets); }

int Stock::sold() { return run("HGET %s sold"); }
void Stock::countSale() { run("HINCRBY %s sold 1"); }

bool Stock::claimCrash() { return run("HSETNX %s crashed 1") == 1; }

void Stock::erase() { run("DEL %s"); }

}  // namespace flash_sale
