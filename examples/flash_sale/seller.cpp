#include "seller.hpp"

#include <kvlease/kvlease.hpp>

#include <csignal>
#include <string>
#include <thread>

namespace flash_sale {

namespace {

/// The time between reading the stock and writing it back, in which another seller can read the same number.
void takePayment() { std::this_thread::sleep_for(std::chrono::milliseconds{5}); }

void handOverTicket(Stock& stock, int left) {
    stock.setLeft(left - 1);
    stock.countSale();
}

}  // namespace

void sellWithoutLock(const StockAddress& address) {
    Stock stock{address};
    while (true) {
        const int left = stock.left();
        if (left == 0) return;
        takePayment();
        handOverTicket(stock, left);
    }
}

void sellWithLock(const StockAddress& address, std::optional<int> crashAt) {
    auto config = kvlease::Config::fromUrl("redis://127.0.0.1:" + std::to_string(address.port));
    config.lockWatchdogTimeout = leaseTime;
    const auto client = kvlease::Client::create(config);
    const kvlease::RLock lock = client.getLock(address.key + ":lock");

    Stock stock{address};
    while (true) {
        const kvlease::Lease lease = lock.acquire();  // renewed until it goes out of scope
        const int left = stock.left();
        if (left == 0) return;
        if (left == crashAt && stock.claimCrash()) std::raise(SIGKILL);
        takePayment();
        if (lease) handOverTicket(stock, left);  // false if this process was paused for longer than its lease
    }
}

}  // namespace flash_sale
