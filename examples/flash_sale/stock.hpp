#pragma once

#include <memory>
#include <string>

struct redisContext;  // NOLINT(readability-identifier-naming): declared by hiredis

namespace flash_sale {

/// Where a sale's counts are kept: a hash on the Redis server at 127.0.0.1.
struct StockAddress {
    int port = 0;
    std::string key;
};

/// A sale's counts. Each call is one command, so nothing here stops two sellers from selling the same ticket.
/// Throws `std::runtime_error` if the server fails.
class Stock {
public:
    explicit Stock(const StockAddress& address);

    [[nodiscard]] int left();
    void setLeft(int tickets);

    [[nodiscard]] int sold();
    void countSale();

    /// True for the first caller only.
    [[nodiscard]] bool claimCrash();

    void erase();

private:
    /// Runs a command whose reply is a number, or nil for 0. The first `%s` of `format` is the key.
    template <class... Arguments>
    int run(const char* format, Arguments... arguments);

    std::unique_ptr<redisContext, void (*)(redisContext*)> connection_;
    std::string key_;
};

}  // namespace flash_sale
