// Several processes sell from one stock in Redis: without a lock, with one, and with one whose holder is killed.
// The locking is in seller.cpp. `scripts/demo` builds this and gives it a server.

#include "processes.hpp"
#include "seller.hpp"
#include "stock.hpp"

#include <charconv>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <iomanip>
#include <iostream>
#include <random>
#include <stdexcept>
#include <string>

namespace flash_sale {

namespace {

constexpr int tickets = 100;
constexpr int sellers = 4;

struct Result {
    int sold = 0;
    int killed = 0;
};

Result runSale(const StockAddress& address, const std::function<void()>& seller) {
    Stock stock{address};
    stock.setLeft(tickets);

    const auto start = std::chrono::steady_clock::now();
    const int killed = runInProcesses(sellers, seller);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

    const int sold = stock.sold();
    stock.erase();
    std::cout << "   Sold " << sold << " of " << tickets << " tickets in " << std::fixed << std::setprecision(1)
              << elapsed.count() << " s.\n";
    return {.sold = sold, .killed = killed};
}

void conclude(bool holds, const std::string& claim) {
    if (!holds) throw std::runtime_error{"expected, but not what happened: " + claim};
    std::cout << "   " << claim << '\n';
}

void runAllSales(int port) {
    const StockAddress address{.port = port, .key = "flash-sale:" + std::to_string(std::random_device{}())};
    std::cout << "Flash sale: " << sellers << " processes sell " << tickets << " tickets from one stock in Redis.\n";

    std::cout << "\n1. Without a lock\n";
    const Result unlocked = runSale(address, [&] { sellWithoutLock(address); });
    conclude(unlocked.sold > tickets, "Oversold: several processes sold the same ticket.");

    std::cout << "\n2. With a kvlease lock\n";
    const Result locked = runSale(address, [&] { sellWithLock(address); });
    conclude(locked.sold == tickets && locked.killed == 0, "Each ticket was sold once.");

    std::cout << "\n3. With the lock, and its holder killed (SIGKILL) halfway through\n";
    const Result crashed = runSale(address, [&] { sellWithLock(address, tickets / 2); });
    conclude(crashed.sold == tickets && crashed.killed == 1,
             "The dead holder's " + std::to_string(leaseTime.count()) +
                 " s lease ran out, and the others finished the sale. Each ticket was sold once.");
}

int parsePort(const std::string& text) {
    std::uint16_t port = 0;
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data(), end, port).ptr != end || port == 0) {
        throw std::invalid_argument{"expected one argument, the port of a Redis server on 127.0.0.1"};
    }
    return port;
}

}  // namespace

}  // namespace flash_sale

int main(int argc, char** argv) {
    try {
        flash_sale::runAllSales(flash_sale::parsePort(argc == 2 ? argv[1] : ""));
    } catch (const std::exception& error) {
        std::cerr << "flash_sale: " << error.what() << '\n';
        return EXIT_FAILURE;
    }
}
