// A gateway that limits each tenant with a token bucket. Two instances share the limits through Redis, and all their
// requests are coroutines on one thread. A tenant that floods is turned away, and costs the others nothing.
//
// usage: scripts/with-redis build/dev/examples/gateway

#include <kvlease/asio.hpp>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>

namespace gateway {

namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;

constexpr kvlease::TokenRate plan{.rate = 20, .interval = 1s, .burst = 10};

enum class Status { ok = 200, tooManyRequests = 429, unavailable = 503 };

struct Response {
    Status status = Status::ok;
    std::chrono::milliseconds retryAfter{};
};

/// The gateway keeps nothing for a tenant: the handle is made for each request, and needs no set-up.
asio::awaitable<Response> handle(const kvlease::Client& instance, const std::string& tenant) {
    const kvlease::RTokenBucket bucket = instance.getTokenBucket("gateway:" + tenant, plan);
    try {
        const kvlease::RateDecision decision = co_await bucket.tryAcquire(asio::use_awaitable);
        co_return decision ? Response{} : Response{Status::tooManyRequests, decision.retryAfter};
    } catch (const boost::system::system_error& outage) {
        std::cerr << "no decision for " << tenant << ": " << outage.what() << '\n';
    }
    co_return Response{Status::unavailable};
}

struct Tenant {
    std::string name;
    int requests = 0;
    bool obeysRetryAfter = false;
    int served = 0;
    int turnedAway = 0;
};

using Instances = std::array<kvlease::Client, 2>;

asio::awaitable<void> sendRequests(const Instances& instances, Tenant& tenant) {
    asio::steady_timer pause{co_await asio::this_coro::executor};
    for (std::size_t turn = 0; tenant.served + (tenant.obeysRetryAfter ? 0 : tenant.turnedAway) < tenant.requests;) {
        const Response response = co_await handle(instances.at(++turn % instances.size()), tenant.name);
        if (response.status == Status::unavailable) throw std::runtime_error{"the gateway is unavailable"};
        ++(response.status == Status::ok ? tenant.served : tenant.turnedAway);
        if (tenant.obeysRetryAfter) {
            pause.expires_after(response.retryAfter);
            co_await pause.async_wait(asio::use_awaitable);
        }
    }
}

void run(const std::string& port) {
    const auto config = kvlease::Config::fromUrl("redis://127.0.0.1:" + port);
    const Instances instances{kvlease::Client::create(config), kvlease::Client::create(config)};
    std::array tenants{Tenant{.name = "quiet", .requests = 10}, Tenant{.name = "flooding", .requests = 300},
                       Tenant{.name = "patient", .requests = 25, .obeysRetryAfter = true}};
    std::cout << "Each tenant may send " << plan.rate << " requests a second, in bursts of " << plan.burst << ".\n";

    asio::io_context context;
    for (Tenant& tenant : tenants) {
        asio::co_spawn(context, sendRequests(instances, tenant), [](const std::exception_ptr& failure) {
            if (failure) std::rethrow_exception(failure);
        });
    }
    const auto start = std::chrono::steady_clock::now();
    context.run();
    const auto allowance = plan.burst + plan.rate * (std::chrono::steady_clock::now() - start) / plan.interval.value();

    for (const Tenant& tenant : tenants) {
        std::cout << "   " << tenant.name << ": " << tenant.served << " served, " << tenant.turnedAway
                  << " turned away\n";
        if (tenant.served < plan.burst || tenant.served > allowance) {
            throw std::runtime_error{tenant.name + " did not get what its plan allows"};
        }
    }
}

}  // namespace

}  // namespace gateway

int main(int argc, char** argv) {
    try {
        if (argc != 2) throw std::invalid_argument{"expected one argument, the port of a Redis server on 127.0.0.1"};
        gateway::run(argv[1]);
    } catch (const std::exception& error) {
        std::cerr << "gateway: " << error.what() << '\n';
        return EXIT_FAILURE;
    }
}
